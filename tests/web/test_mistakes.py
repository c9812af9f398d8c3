"""Steps that easily lose or mix up a user's work, each with what must happen instead."""

import io
import re

import numpy as np
import pillow_heif
import pytest
from PIL import Image
from playwright.sync_api import expect

import sketchseek
from tests.conftest import SMALL_FORESTS
from tests.drawings import HOUSE, assert_is_drawing, bitmap, ndjson, svg, write_photos
from tests.web.browsing import (
    button,
    drag,
    dragging,
    draw,
    drop,
    expect_photos,
    fitted,
    guess,
    guesses,
    heading,
    on_screen,
    photos,
    pick,
    regions,
    settled,
    slow_replies,
    stage,
    start,
    touch,
    visit,
)
from tests.web.support import encoded, running

WALLS, ROOF, DOOR = fitted(HOUSE, (0.1, 0.1, 0.5, 0.5))


@pytest.fixture(scope="module")
def outdoor(scenes, recognizer, tmp_path_factory):
    """A server whose model has all the colours, and synonyms for its objects."""
    folder = tmp_path_factory.mktemp("outdoor")
    pictures = write_photos(folder / "photos", scenes.database[:2])
    sketchseek.index(pictures, index=folder / "index", model="scene-outdoor")
    with running(index=folder / "index", recognizer=recognizer) as url:
        yield url


def names(page):
    settled(page)
    return [name for name, _ in regions(page)]


def boxes(page):
    settled(page)
    return [box for _, box in regions(page)]


def picture(page, **options):
    return Image.open(io.BytesIO(page.screenshot(**options))).convert("L")


# Type


def test_enter_searches_what_was_typed_and_not_its_completion(page, outdoor):
    start(page, outdoor, "Type")
    field = page.get_by_role("combobox", name="Describe a photo")
    field.press_sequentially("a street")
    expect(page.get_by_role("option", name="streetlight")).to_be_visible()
    field.press("Enter")
    assert field.input_value() == "a street"
    expect(page.get_by_text("Understood as road")).to_be_visible()


def test_a_text_shows_layouts_only_where_they_are_what_is_searched(
    page, outdoor, recognizer, tmp_path
):
    def layouts(url):
        start(page, url, "Type")
        with page.expect_response("**/api/search**"):
            page.get_by_role("combobox").fill("a car on a road ")
        settled(page)
        return page.get_by_role("button", name=re.compile(r"layout \d"))

    assert layouts(outdoor).count() == 0  # it checks each photo against the words

    few = sketchseek.create("dataset", "generated-scenes", train=20).load()
    forests = SMALL_FORESTS["image"] | {"trees": 2, "points": 2000}
    settings = {"image": forests, "hasher.components": 8, "reranker": None}
    sketchseek.train("scene-paper", few, settings=settings, out=tmp_path / "model")
    pictures = write_photos(tmp_path / "photos", few.database[:2])
    sketchseek.index(pictures, index=tmp_path / "index", model=tmp_path / "model")
    with running(index=tmp_path / "index", recognizer=recognizer) as url:
        layouts(url).first.click()
        assert sorted(names(page)) == ["car", "road"]
        page.goto("about:blank")


# Compose


def test_a_box_can_start_at_the_corner_of_the_last(page, site):
    start(page, site.url, "Compose")
    drag(page, (0.2, 0.2), (0.5, 0.5))
    drag(page, (0.5, 0.5), (0.8, 0.8))
    assert boxes(page) == [(20, 20, 50, 50), (50, 50, 80, 80)]


def test_a_corrected_name_outlasts_another_stroke(page, site):
    start(page, site.url, "Compose")
    button(page, "Sketch").click()
    drag(page, *WALLS)
    drag(page, *ROOF)
    assert names(page) == ["house"]
    button(page, "tree").click()
    drag(page, *DOOR)
    assert names(page) == ["tree"]


def test_a_stroke_during_recognition_goes_to_the_object_it_was_meant_for(page, site):
    start(page, site.url, "Compose")
    with slow_replies(page, "recognize"):
        for left in (0.1, 0.45):
            button(page, "Sketch").click()
            drag(page, (left, 0.5), (left + 0.15, 0.2), (left + 0.3, 0.5))
    assert boxes(page) == [(10, 20, 40, 50), (45, 20, 75, 50)]


def test_a_pick_during_recognition_stays_with_its_own_region(page, site):
    start(page, site.url, "Compose")
    button(page, "Sketch").click()
    with slow_replies(page, "recognize"):
        drag(page, *WALLS)
        pick(page, "tree")
        drag(page, (0.6, 0.6), (0.9, 0.9))
    page.keyboard.press("Delete")
    assert boxes(page) == [(14, 26, 46, 50)]


def test_the_far_apart_strokes_of_one_object_stay_together(page, site):
    start(page, site.url, "Compose")
    button(page, "Sketch").click()
    for left in (0.2, 0.7):
        drag(page, (left, 0.65), (left + 0.05, 0.7), (left + 0.1, 0.65), (left + 0.05, 0.6))
    drag(page, (0.1, 0.6), (0.3, 0.4), (0.7, 0.4), (0.9, 0.6), (0.1, 0.6))
    assert boxes(page) == [(10, 40, 90, 70)]


def test_a_covered_region_is_still_searched_or_the_page_says_that_it_is_not(page, site):
    start(page, site.url, "Compose")
    pick(page, "car")
    drag(page, (0.3, 0.75), (0.6, 0.9))
    pick(page, "road")
    drag(page, (0.01, 0.6), (0.99, 0.99))
    settled(page)
    assert "car" in page.locator(".open:visible").first.get_attribute("aria-label")

    button(page, "Clear").click()
    for name in ("car", "house"):
        pick(page, name)
        drag(page, (0.3, 0.3), (0.6, 0.6))
    expect(page.get_by_text("The car is covered by other regions")).to_be_visible()


@pytest.mark.parametrize(("typed", "found"), [("moun", "mountain"), ("ocean", "sea")])
def test_enter_in_the_filter_picks_the_object_or_its_synonym(page, outdoor, typed, found):
    start(page, outdoor, "Compose")
    page.get_by_label("Filter objects").fill(typed)
    settled(page)
    assert page.get_by_role("radio", name=found).is_visible()
    page.keyboard.press("Enter")
    settled(page)
    drag(page, (0.2, 0.2), (0.5, 0.5))
    assert names(page) == [found]


def test_a_colour_stays_with_its_object(page, site):
    start(page, site.url, "Compose")
    pick(page, "red", "car")
    drag(page, (0.1, 0.6), (0.4, 0.9))
    pick(page, "tree")
    drag(page, (0.6, 0.2), (0.9, 0.6))
    assert names(page) == ["red car", "tree"]


def test_a_drag_that_escape_cancels_leaves_nothing(page, site):
    start(page, site.url, "Compose")
    with dragging(page, (0.2, 0.2), (0.5, 0.5)):
        page.keyboard.press("Escape")
    assert (names(page), photos(page)) == ([], [])


def test_a_drag_that_the_system_cancels_leaves_nothing(page, site):
    start(page, site.url, "Compose")
    touch(page, (0.2, 0.2), (0.4, 0.4), (0.5, 0.5), end="touchCancel")
    assert (names(page), photos(page)) == ([], [])


def test_tab_reaches_the_settings_of_every_region(page, site):
    start(page, site.url, "Compose")
    for name, left in (("car", 0.1), ("tree", 0.6)):
        pick(page, name)
        drag(page, (left, 0.2), (left + 0.3, 0.5))
    reached = set()
    for _ in range(10):
        page.keyboard.press("Tab")
        reached.add(page.evaluate("document.activeElement.value"))
    assert reached >= {"car", "tree"}


def test_a_phone_shows_every_colour(page, outdoor):
    page.set_viewport_size({"width": 360, "height": 700})
    start(page, outdoor, "Compose")
    colours = page.get_by_role("radiogroup", name="Attribute").get_by_role("radio")
    edges = colours.evaluate_all("(all) => all.map((one) => one.getBoundingClientRect().right)")
    assert len(edges) == 12
    assert 0 < min(edges) < max(edges) <= 360


def test_a_black_region_stands_out_in_dark_mode(page, outdoor):
    page.emulate_media(color_scheme="dark")
    start(page, outdoor, "Compose")
    pick(page, "car", "black")
    drag(page, (0.2, 0.2), (0.8, 0.8))
    page.keyboard.press("Escape")  # or its selection would show
    [(x, y)] = on_screen(page, [(0.2, 0.3)])
    edge = np.asarray(picture(page, clip={"x": x - 8, "y": y, "width": 16, "height": 16}))
    light = (edge / 255) ** 2.2 + 0.05
    assert light.max() / light.min() >= 3  # WCAG's contrast for graphics


# Draw


def heic():
    pillow_heif.from_pillow(bitmap()).save(buffer := io.BytesIO())
    return buffer.getvalue()


FILES = {
    "a.heic": heic,
    "a.tiff": lambda: encoded(bitmap(), "tiff"),
    "white.svg": lambda: svg().replace("black", "white").encode(),
    "no-xmlns.svg": lambda: re.sub(' xmlns=".*?"', "", svg()).encode(),
}


@pytest.mark.parametrize("name", FILES)
def test_a_dropped_file_shows_as_what_the_recogniser_saw(page, site, name):
    start(page, site.url, "Draw")
    drop(page, name, FILES[name]())
    expect(heading(page, "Looks like house")).to_be_visible()
    shown = picture(page, clip=stage(page).bounding_box()).point(lambda grey: 255 * (grey > 128))
    assert shown.getextrema() == (0, 255), "the stage is blank"
    assert_is_drawing(shown, HOUSE, pixels=4, spare_ink=0.2)


@pytest.mark.parametrize("way", ["Undo", "Erase"])
def test_a_dropped_picture_goes_with_its_guesses(page, site, way):
    start(page, site.url, "Draw")
    drop(page, "a.png", encoded(bitmap()))
    expect(heading(page, "Looks like house")).to_be_visible()
    if way == "Undo":
        page.keyboard.press("Control+Z")
    else:
        button(page, "Erase").click()
        drag(page, *((x, y) for y in (0.15, 0.42, 0.7, 0.8, 0.9) for x in (0.02, 0.98)))
    settled(page)
    assert (guesses(page), stage(page).locator("image[href], .ink").count()) == ([], 0)


def test_photos_belong_to_the_dropped_drawing_and_not_the_one_before(page, site, doodles):
    car = doodles.sketches[list(doodles.labels).index("car")]
    start(page, site.url, "Draw")
    draw(page, HOUSE)
    settled(page)
    guess(page, "house").click()
    page.get_by_label("Shaped like mine").check()
    settled(page)
    drop(page, "car.ndjson", ndjson(car.strokes).encode())
    expect(heading(page, "Looks like car")).to_be_visible()
    settled(page)
    assert "house" not in page.get_by_role("region", name="Photos").aria_snapshot()
    assert not page.get_by_label("Shaped like mine").is_checked()
    expect_photos(page, site.index.search(sketch=car, top=24).results)


# Collect


def collect(page, category=None):
    if category:
        page.get_by_label("Category to draw").fill(category)
    drag(page, *ROOF)
    button(page, "Save drawing").click()
    settled(page)


def saved(site):
    return sorted(file.parent.name for file in site.drawings.glob("[!.]*/*.ndjson"))


def test_undo_does_not_offer_a_saved_drawing_to_the_next_prompt(page, site):
    start(page, site.url, "Collect")
    asked = page.get_by_label("Category to draw").input_value()
    collect(page)
    page.keyboard.press("Control+Z")
    button(page, "Save drawing").click(force=True)
    settled(page)
    assert saved(site) == [asked]


def test_retrying_a_save_whose_reply_was_lost_stores_it_once(page, site):
    start(page, site.url, "Collect")
    page.evaluate("() => { network.losing = 'drawings$'; }")
    collect(page, "tent")
    expect(page.get_by_text("The server does not answer")).to_be_visible()
    page.evaluate("() => { network.losing = null; }")
    button(page, "Save drawing").click()
    expect(page.get_by_text("Saved as tent")).to_be_visible()
    assert saved(site) == ["tent"]


def test_saved_as_goes_when_the_next_drawing_begins(page, site):
    start(page, site.url, "Collect")
    collect(page)
    expect(page.get_by_text("Saved as")).to_be_visible()
    drag(page, *WALLS)
    assert page.get_by_text("Saved as").count() == 0


def test_the_spellings_of_a_category_are_one(page, site):
    start(page, site.url, "Collect")
    with slow_replies(page, r"collection\?"):  # so that the page cannot know the first spelling
        for name in ("Old Rune", "old rune", "Old  Rune"):
            page.get_by_label("Category to draw").fill(name)
            drag(page, *ROOF)
            button(page, "Save drawing").click()
            expect(stage(page).locator(".ink")).to_have_count(0)
    assert saved(site) == ["Old Rune"] * 3


def test_review_and_training_agree_on_a_renamed_folder(page, site):
    start(page, site.url, "Collect")
    collect(page, "tnet")
    (site.drawings / "tnet").rename(site.drawings / "tent")
    visit(page, "Draw")
    page.reload()
    visit(page, "Collect")
    expect(button(page, "tent 1")).to_be_visible()
    data = sketchseek.create("dataset", "sketch-folder", path=site.drawings).load()
    assert list(data.labels) == ["tent"]


def test_prompts_go_round_ones_own_categories(page, site):
    start(page, site.url, "Collect")
    collect(page, "rune")
    assert page.get_by_label("Category to draw").input_value() == "rune"
    for name in ("tent", "kite"):
        collect(page, name)
    page.get_by_label("Stay on this category").uncheck()
    for _ in range(3):
        collect(page)
    assert saved(site) == ["kite", "kite", "rune", "rune", "tent", "tent"]


def test_collect_shows_the_command_that_trains_on_the_drawings(page, site):
    start(page, site.url, "Collect")
    command = f"sketchseek train sketch-paper --dataset {site.drawings} --out mine.model"
    assert page.get_by_text(command).is_visible()
