"""The main flows in Firefox. Any error in its console fails a test."""

from pathlib import Path

import pytest

import sketchseek
from tests.drawings import HOUSE
from tests.web.browsing import fitted
from tests.web.firefox import firefox


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with firefox(tmp_path_factory.mktemp("profile")) as tab:
        yield tab


@pytest.fixture
def tab(browser, site):
    browser.goto(site.url)
    yield browser
    assert browser.errors == []


def expect_photos(tab, site, **query):
    names = [Path(hit.path).name for hit in site.index.search(**query, top=10).results]
    tab.until("document.querySelector('.tile img')?.naturalWidth")
    tab.settled()
    assert tab.all(".tile img", "alt")[:10] == names
    return names


def test_a_drawing_is_searched_through_undo_and_a_reload(tab, site):
    for stroke in fitted(HOUSE):
        tab.drag(*stroke)
    tab.drag((0.05, 0.05), (0.1, 0.9))
    tab.press("Control+z")
    tab.reload()
    assert len(tab.all(".stage .ink", "tagName")) == 3
    tab.shows("Looks like house")
    expect_photos(tab, site, sketch=HOUSE)


def test_a_region_is_dragged_and_moved(tab, site):
    tab.visit("Compose")
    tab.click("radio", "house")
    tab.drag((0.1, 0.3), (0.3, 0.5))
    tab.click("button", "Move")
    tab.drag((0.2, 0.4), (0.8, 0.4))
    assert tab.all(".region", "ariaLabel") == ["house, 70 to 90% across, 30 to 50% down"]
    tab.shows("Understood as house")


def test_a_text_is_searched_and_its_photos_viewed_and_gone_back_to(tab, site):
    tab.visit("Type")
    tab.click("combobox", "Describe a photo")
    tab.press(*"a ho", "Tab", "Enter")
    tab.shows("Understood as house")
    names = expect_photos(tab, site, text="a house")
    tab.click("button", tab.all(".open", "ariaLabel")[0])
    tab.press("ArrowRight")
    assert tab.all("dialog h2", "textContent") == [names[1]]
    tab.press("Escape")
    assert tab.all("dialog", "open") == [False]
    tab.visit("Draw")
    tab.here("browsingContext.traverseHistory", delta=-1)
    assert expect_photos(tab, site, text="a house") == names


def test_an_example_is_chosen_and_searched(tab, site):
    photo = site.index.search("a tree").results[0].path
    tab.visit("Example")
    tab.choose_file(photo)
    expect_photos(tab, site, image=photo)


def test_a_drawing_is_collected(tab, site):
    tab.visit("Collect")
    [asked] = tab.all("#category", "value")
    tab.drag(*fitted(HOUSE)[1])
    tab.click("button", "Save drawing")
    tab.shows(f"Saved as {asked}")
    assert len(sketchseek.read_sketches(site.drawings / asked)) == 1
