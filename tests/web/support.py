"""A real server on loopback."""

import io
import threading
from contextlib import contextmanager

import httpx

from sketchseek.web.server import Server

TEXT = "red car to the left of a yellow car"


@contextmanager
def running(**options):
    """The address of a server."""
    server = Server(**options)
    thread = threading.Thread(target=server.run, daemon=True)
    thread.start()
    try:
        yield server.url
    finally:
        server.stop()
        thread.join()


def client(url):
    return httpx.Client(base_url=httpx.URL(url).join("/api/"), trust_env=False, timeout=60)


def encoded(image, format="png"):
    buffer = io.BytesIO()
    image.save(buffer, format)
    return buffer.getvalue()
