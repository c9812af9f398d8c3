"""A real server on loopback, and a real browser to use it with."""

import os
import shutil
import threading
from contextlib import contextmanager
from types import SimpleNamespace

import httpx
import numpy as np
import pytest

import sketchseek
from sketchseek.web.server import Server
from tests.drawings import write_photos

TEXT = "red car to the left of a yellow car"
_QUIET = ["--disable-gpu", "--disable-quic", "--no-proxy-server"]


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


@pytest.fixture(scope="module", name="site")
def furnished_site(tmp_path_factory, scenes, scene_model, recognizer):
    """A server with 80 photos, whose names look like markup, and a folder for drawings."""
    folder = tmp_path_factory.mktemp("site")
    photos = write_photos(folder / "photos", scenes.database[:80])
    for photo in list(photos.iterdir()):
        photo.rename(photo.with_name(f"<b>{photo.name}"))
    sketchseek.index(photos, index=folder / "index", model=scene_model)
    index, drawings = sketchseek.PhotoIndex(folder / "index", recognizer), folder / "drawings"
    with running(index=index.path, recognizer=recognizer, collect=drawings) as url:
        yield SimpleNamespace(url=url, index=index, drawings=drawings)


def client(url):
    return httpx.Client(base_url=httpx.URL(url).join("/api/"), trust_env=False, timeout=60)


@contextmanager
def chromium():
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)
    if path is None:
        give_up = pytest.fail if os.environ.get("CI_BROWSER") == "1" else pytest.skip
        give_up("needs chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=_QUIET)
        yield browser
        browser.close()


def on_screen(page, points):
    """Points from 0 to 1 on the stage that is showing, in pixels."""
    stage = page.locator(".stage:visible")
    stage.scroll_into_view_if_needed()
    box = stage.bounding_box()
    return (np.array(points) * [box["width"], box["height"]] + [box["x"], box["y"]]).tolist()


def drag(page, *points):
    first, *rest = on_screen(page, points)
    page.mouse.move(*first)
    page.mouse.down()
    for point in rest:
        page.mouse.move(*point)
    page.mouse.up()


def fitted(strokes, box=(0.15, 0.15, 0.85, 0.85)):
    """Strokes stretched to fill a box."""
    points, (start, end) = np.concatenate(strokes), np.reshape(box, (2, 2))
    return [start + (s - points.min(0)) / np.ptp(points, axis=0) * (end - start) for s in strokes]


def draw(page, strokes, box=(0.15, 0.15, 0.85, 0.85)):
    for stroke in fitted(strokes, box):
        drag(page, *stroke)
