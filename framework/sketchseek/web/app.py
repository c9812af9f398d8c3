"""The page and the API, put together."""

import mimetypes
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

from anyio import to_thread
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles

from sketchseek.errors import ConfigError, InputError, SketchseekError
from sketchseek.web.collect_routes import collect_routes
from sketchseek.web.drawings import DrawingFolder
from sketchseek.web.engine import Engine
from sketchseek.web.examples import Examples
from sketchseek.web.photo_routes import photo_routes
from sketchseek.web.replies import Problem, problem
from sketchseek.web.search_routes import search_routes
from sketchseek.web.sketch_routes import sketch_routes
from sketchseek.web.status_routes import status_routes

# More than a browser's six connections, and few enough to bound the memory of decoding.
_WORKERS = 8


def create_app(engine: Engine, drawings: DrawingFolder | None) -> FastAPI:
    app = FastAPI(
        title="sketchseek",
        version=version("sketchseek"),
        summary="Recognise sketches, and search photos by sketch, layout, text or example.",
        openapi_url="/api/openapi.json",
        docs_url=None,  # FastAPI's own pages load their scripts from the internet
        redoc_url=None,
        responses={"4XX": {"model": Problem, "description": "The request cannot be used."}},
        generate_unique_id_function=lambda route: route.name,
        lifespan=_lifespan,
    )
    routers = [status_routes(engine, drawings is not None), sketch_routes(engine)]
    if engine.index is not None:
        examples = Examples()
        routers += [search_routes(engine.index, examples), photo_routes(engine.index, examples)]
    if drawings is not None:
        routers.append(collect_routes(drawings, engine.recognizer.categories))
    for router in routers:
        app.include_router(router, prefix="/api")
    app.add_route("/api/{rest:path}", _no_such_operation, ["GET", "POST", "PUT"])
    for kind in (RequestValidationError, SketchseekError, OSError):
        app.add_exception_handler(kind, _explain)
    mimetypes.add_type("text/javascript", ".js")  # Windows may call it text, which is not run
    app.mount("/", _Page(directory=Path(__file__).with_name("static"), html=True))
    return app


@asynccontextmanager
async def _lifespan(_: FastAPI) -> AsyncIterator[None]:
    to_thread.current_default_thread_limiter().total_tokens = _WORKERS
    yield


async def _no_such_operation(request: Request) -> Response:
    return problem(
        404,
        f"there is no {request.method} {request.url.path}; /api/openapi.json lists what there is. "
        "Searching needs --index, and collecting needs --collect.",
    )


async def _explain(_: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        return problem(400, "; ".join(map(_cause, error.errors()[:3])))
    return problem(400 if isinstance(error, InputError | ConfigError) else 500, str(error))


def _cause(error: dict[str, Any]) -> str:
    if tuple(error["loc"]) == ("body",):
        if error["type"] == "value_error":
            return str(error["ctx"]["error"])
        return "the body must be a JSON object, sent as application/json"
    return f"{'.'.join(map(str, error['loc']))}: {error['msg']}"


class _Page(StaticFiles):
    def file_response(self, *args: Any, **kwargs: Any) -> Response:
        """Always revalidated, so that an upgrade never mixes old and new scripts."""
        response = super().file_response(*args, **kwargs)
        response.headers["cache-control"] = "no-cache"
        return response
