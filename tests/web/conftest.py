"""Servers and a browser that tests share. Any error in the browser's console fails its test."""

import shutil
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

import sketchseek
from tests.drawings import write_photos
from tests.web.browsing import chromium, tab
from tests.web.support import running

expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def library(tmp_path_factory, scenes, scene_model):
    """A folder with an index of 80 photos, whose names look like markup."""
    folder = tmp_path_factory.mktemp("site")
    photos = write_photos(folder / "photos", scenes.database[:70])
    write_photos(photos / "trip", scenes.database[70:80])
    for photo in list(photos.rglob("*.png")):
        photo.rename(photo.with_name(f"<b>{photo.name}"))
    sketchseek.index(photos, index=folder / "index", model=scene_model)
    return folder


@pytest.fixture(scope="module")
def site(library, recognizer, tmp_path_factory):
    index = sketchseek.PhotoIndex(library / "index", recognizer)
    drawings = tmp_path_factory.mktemp("collected") / "drawings"
    with running(index=index.path, recognizer=recognizer, collect=drawings) as url:
        yield SimpleNamespace(url=url, index=index, drawings=drawings)


@pytest.fixture(scope="module")
def browser():
    """Not for the session: Playwright's event loop would stay running under other tests."""
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser, site):
    shutil.rmtree(site.drawings, ignore_errors=True)
    size = {"width": 1280, "height": 900}
    with browser.new_context(viewport=size, reduced_motion="reduce") as context:
        page = tab(context)
        yield page
        assert page.errors == []
