"""Serve the web app."""

import os
from collections.abc import Callable

from sketchseek.recognition.recognizer import Recognizer


def serve(
    *,
    index: str | os.PathLike[str] | None = None,
    recognizer: Recognizer | str | os.PathLike[str] | None = None,
    collect: str | os.PathLike[str] | None = None,
    host: str = "127.0.0.1",
    port: int = 8765,
    token: str | None = None,
    on_ready: Callable[[str], object] = print,
) -> None:
    """Serve the page and its JSON API until interrupted.

    Parameters
    ----------
    index : path
        The photos to search. Without one, the page explains how to make one.
    recognizer : Recognizer or path
        The shipped one by default.
    collect : path
        A folder to save drawings in.
    port : int
        0 takes any free one.
    token : str
        What every request must show. On any host but loopback, one is made if none is given.
    on_ready : callable
        Is given the page's address, with any token in it, once the models are warm.
    """
    from sketchseek.web.server import Server  # FastAPI is slow to import

    server = Server(
        index=index, recognizer=recognizer, collect=collect, host=host, port=port, token=token
    )
    on_ready(server.url)
    server.run()
