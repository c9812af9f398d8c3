"""Who may talk to the server, and what a browser may do with its replies."""

import ipaddress
import re
import secrets
from pathlib import Path

import attrs
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sketchseek.errors import ConfigError
from sketchseek.runtime.pages import render_page
from sketchseek.web.limits import MAX_JSON_BYTES, MAX_UPLOAD_BYTES
from sketchseek.web.peers import is_other_user
from sketchseek.web.replies import problem

_LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")
_HEADERS = {
    b"content-security-policy": (
        b"default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    b"cross-origin-resource-policy": b"same-origin",
    b"referrer-policy": b"same-origin",
    b"x-content-type-options": b"nosniff",
}
_NOT_SHARED = "this server is another user's, who can share it by setting SKETCHSEEK_TOKEN"
# A stranger can load no other file, so this page holds its own style.
_LOCKED = Path(__file__).with_name("locked.html")
_LOCKED_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'"
)


def required_token(address: str, token: str | None) -> str | None:
    """The token for a server at an IP address. Only loopback may go without."""
    if token is None:
        return None if ipaddress.ip_address(address).is_loopback else secrets.token_urlsafe(24)
    if not re.fullmatch(r"[!-~]{16,}", token):
        raise ConfigError("a token needs at least 16 ASCII characters, and no spaces")
    return token


@attrs.frozen
class Guard:
    """Refuses other sites, strangers and oversized requests before any of a body is read."""

    app: ASGIApp
    host: str
    token: str | None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*(_HEADERS | dict(message["headers"])).items()]
            await send(message)

        request = Request(scope)
        instead = self._if_foreign(request) or self._if_stranger(request) or _if_too_large(request)
        await (instead or self.app)(scope, receive, send_with_headers)

    def _if_foreign(self, request: Request) -> Response | None:
        host, origin = request.headers.get("host", "").lower(), request.headers.get("origin")
        name = re.sub(r":\d+$", "", host).strip("[]")
        # A site can point its own name at loopback. It cannot know a token, so then any name does.
        if self.token is None and name not in (*_LOOPBACK_NAMES, self.host.lower()):
            return problem(403, f"the Host {host!r} is not this machine; open it as localhost")
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            return problem(403, f"requests from the Origin {origin!r} are not accepted")
        return None

    def _if_stranger(self, request: Request) -> Response | None:
        if self.token is None:
            is_other = is_other_user(request.scope["client"], request.scope["server"])
            return problem(403, _NOT_SHARED) if is_other else None
        # Browsers share cookies between the ports of a host.
        cookie = f"sketchseek-{request.scope['server'][1]}"
        if request.scope["path"] == "/" and self._is_token(request.query_params.get("token", "")):
            without_token = RedirectResponse("/", 303)
            without_token.set_cookie(cookie, self.token, httponly=True, samesite="lax")
            return without_token
        bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
        if self._is_token(bearer) or self._is_token(request.cookies.get(cookie, "")):
            return None
        refusal = _refusal(request)
        refusal.headers["www-authenticate"] = "Bearer"
        return refusal

    def _is_token(self, given: str) -> bool:
        return (
            self.token is not None and given.isascii() and secrets.compare_digest(given, self.token)
        )


def _refusal(request: Request) -> Response:
    if request.scope["path"].startswith("/api/"):
        return problem(401, "a token is needed: open the address printed by `sketchseek serve`")
    is_home, is_wrong = request.scope["path"] == "/", "token" in request.query_params
    page = render_page(_LOCKED, is_home=is_home, is_wrong=is_wrong)
    return HTMLResponse(page, 401, {"content-security-policy": _LOCKED_POLICY})


def _if_too_large(request: Request) -> Response | None:
    if "transfer-encoding" in request.headers:
        return problem(411, "a request with a body must give its Content-Length")
    size = int(request.headers.get("content-length", 0))
    limit = MAX_UPLOAD_BYTES if request.scope["path"].endswith("/file") else MAX_JSON_BYTES
    if size > limit:
        return problem(413, f"the request has {size:,} bytes; the limit is {limit:,}")
    return None
