"""The app on a socket."""

import os
import socket
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlencode

import uvicorn

from sketchseek.errors import ConfigError
from sketchseek.photo_index.searching import PhotoIndex
from sketchseek.recognition.recognizer import Recognizer, open_recognizer
from sketchseek.runtime.progress import progress
from sketchseek.web.access import Guard, required_token
from sketchseek.web.app import create_app
from sketchseek.web.drawings import DrawingFolder
from sketchseek.web.engine import Engine


class Server:
    """Listening and warm once it is made. The parameters are those of ``serve``."""

    def __init__(
        self,
        *,
        index: str | os.PathLike[str] | None = None,
        recognizer: Recognizer | str | os.PathLike[str] | None = None,
        collect: str | os.PathLike[str] | None = None,
        host: str = "127.0.0.1",
        port: int = 0,
        token: str | None = None,
    ) -> None:
        # Listening comes first, so that a busy port is reported before the models load.
        self._socket = _listen(host, port)
        try:
            address, port = self._socket.getsockname()[:2]
            token = required_token(address, token)
            drawings = None if collect is None else DrawingFolder(Path(collect).expanduser())
            model = open_recognizer(recognizer)
            with progress("Warming up"):
                engine = Engine(model, None if index is None else PhotoIndex(index, model))
        except BaseException:
            self._socket.close()
            raise
        name = socket.gethostname() if address in ("0.0.0.0", "::") else host
        self.url = f"http://{f'[{name}]' if ':' in name else name}:{port}/"
        self.url += f"?{urlencode({'token': token})}" if token else ""
        config = uvicorn.Config(
            Guard(create_app(engine, drawings), host, token),
            ws="none",
            proxy_headers=False,
            log_level="warning",
            timeout_graceful_shutdown=5,
        )
        config.load()
        self._uvicorn = uvicorn.Server(config)

    def run(self) -> None:
        """Answer requests until Ctrl-C or ``stop``."""
        with self._socket, suppress(KeyboardInterrupt):
            self._uvicorn.run([self._socket])

    def stop(self) -> None:
        self._uvicorn.should_exit = True


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except (OSError, OverflowError, TypeError) as error:
        raise ConfigError(
            f"cannot listen on {host!r}, port {port}: {error}. Choose another --host or --port."
        ) from error
    # Otherwise a reply's body waits 40 ms for the acknowledgement of its head.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
