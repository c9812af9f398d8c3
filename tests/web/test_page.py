"""The page in Chromium. Every test also fails on any error in the browser's console."""

import base64
import json
import re
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

from sketchseek import read_sketches
from tests.drawings import HOUSE, ndjson, svg
from tests.web.support import (
    TEXT,
    chromium,
    drag,
    draw,
    fitted,
    furnished_site,  # noqa: F401
    on_screen,
    running,
)

expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser, site):
    with browser.new_context(viewport={"width": 1280, "height": 900}) as context:
        page = context.new_page()
        page.errors = []
        page.on("pageerror", lambda error: page.errors.append(str(error)))
        page.on("console", lambda line: line.type == "error" and page.errors.append(line.text))
        page.goto(site.url)
        yield page
        assert page.errors == []


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def visit(page, view):
    page.get_by_role("link", name=view, exact=True).click()
    expect(page).to_have_title(f"{view} · sketchseek")


def pick(page, *names):
    for name in names:
        page.get_by_role("radio", name=name, exact=True).check()


def drop(page, name, content):
    transfer = page.evaluate_handle(
        """([name, text]) => {
            const transfer = new DataTransfer();
            const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
            const type = name.endsWith(".svg") ? "image/svg+xml" : "";
            transfer.items.add(new File([bytes], name, { type }));
            return transfer;
        }""",
        [name, base64.b64encode(content).decode()],
    )
    page.dispatch_event("main", "drop", {"dataTransfer": transfer})


def expect_photos(page, hits):
    """The grid shows these hits in order, with their outlines and marks."""
    tiles = page.locator(".tile:visible")
    expect(tiles).to_have_count(len(hits))
    expect(page.locator("[aria-busy=true]")).to_have_count(0)
    shown = tiles.evaluate_all(
        """(tiles) => tiles.map((tile) => [
            tile.querySelector("img").alt,
            tile.querySelectorAll(".match").length,
            tile.querySelector(".badge") !== null,
        ])"""
    )
    assert shown == [[Path(hit.path).name, len(hit.matches), hit.partial] for hit in hits]


def expect_guesses(page, recognition):
    names = [prediction.label for prediction in recognition.predictions]
    expect(page.locator(".guesses .name")).to_have_text(names)


def expect_region(page, name, box):
    left, top, right, bottom = (round(100 * value) for value in box)
    label = f"{name}, {left} to {right}% across, {top} to {bottom}% down"
    expect(button(page, label)).to_be_visible()


def test_guesses_follow_each_stroke_and_edit_and_lead_to_photos(page, site, recognizer):
    def guesses(*strokes):
        expect(page.locator(".ink:visible")).to_have_count(len(strokes))
        expect_guesses(page, *recognizer.recognize(list(strokes), top=20))

    walls, roof, door = strokes = fitted(HOUSE)
    for count, stroke in enumerate(strokes, 1):
        drag(page, *stroke)
        guesses(*strokes[:count])
    button(page, "Undo").click()
    guesses(walls, roof)
    page.keyboard.press("Control+Shift+Z")
    guesses(walls, roof, door)
    button(page, "Erase").click()
    drag(page, (0.5, 0.05), (0.5, 0.25))
    guesses(walls, door)
    button(page, "Clear").click()
    expect(page.locator(".guesses li")).to_have_count(0)
    page.keyboard.press("Control+Z")
    page.keyboard.press("Control+Z")
    guesses(walls, roof, door)

    page.locator(".guesses button").first.click()
    expect_photos(page, site.index.search(sketch=HOUSE, top=24).results)
    with page.expect_request("**/search/category") as asked:
        page.get_by_label("Shaped like mine").check()
    drawn = [np.array(stroke)[:, :2] for stroke in asked.value.post_data_json["strokes"]]
    expect_photos(page, site.index.search(sketch=drawn, top=24, by_shape=True).results)
    page.get_by_title("fish").click()
    expect(page.get_by_text("The photo model does not know “fish”")).to_be_visible()


def test_a_finger_a_pen_and_the_keyboard_all_draw(page):
    send = page.context.new_cdp_session(page).send
    send("Emulation.setTouchEmulationEnabled", {"enabled": True})
    walls, roof, _ = (on_screen(page, stroke) for stroke in fitted(HOUSE))
    for number, (x, y) in enumerate(walls):
        kind = "touchMove" if number else "touchStart"
        send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
    send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    kinds = ["mousePressed", "mouseMoved", "mouseMoved", "mouseReleased"]
    for kind, (x, y) in zip(kinds, [*roof, roof[-1]], strict=True):
        pen = {"pointerType": "pen", "button": "left", "clickCount": 1}
        send("Input.dispatchMouseEvent", {"type": kind, "x": x, "y": y, **pen})
    expect(page.locator(".ink:visible")).to_have_count(2)
    expect(page.get_by_role("heading", name="Looks like house")).to_be_visible()

    page.get_by_role("application").focus()
    for key in ("Space", "ArrowRight", "ArrowDown"):
        page.keyboard.press(key)
    with page.expect_request("**/recognize") as asked:
        page.keyboard.press("Space")
    last = asked.value.post_data_json["strokes"][2]
    assert [point[:2] for point in last] == [[0.5, 0.5], [0.525, 0.5], [0.525, 0.525]]


def test_drawings_are_saved_and_files_are_dropped_in(page, recognizer, tmp_path):
    verdict = page.get_by_role("heading", name="Looks like house")
    draw(page, HOUSE)
    expect(verdict).to_be_visible()
    for kind in ("SVG", "PNG"):
        with page.expect_download() as saving:
            button(page, f"Save {kind}").click()
        saving.value.save_as(tmp_path / saving.value.suggested_filename)
    assert [answer.label for answer in recognizer.recognize(tmp_path)] == ["house", "house"]
    assert (tmp_path / "house.svg").read_text().count("<path") == len(HOUSE)

    files = {"a.png": (tmp_path / "house.png").read_bytes(), "a.svg": svg().encode()}
    for name, content in (files | {"a.ndjson": ndjson().encode()}).items():
        button(page, "Clear").click()
        expect(verdict).to_be_hidden()
        drop(page, name, content)
        expect(verdict).to_be_visible()
    expect(page.locator(".ink:visible")).to_have_count(3)

    drop(page, "<b>notes.txt", b"words")
    expect(page.get_by_role("alert")).to_contain_text("<b>notes.txt: is damaged")
    expect(page.locator(".ink:visible")).to_have_count(3)
    assert "400" in page.errors.pop()


def test_regions_are_dragged_moved_resized_and_painted(page, site):
    asked = []
    page.on("request", lambda one: "layout" in one.url and asked.append(one.post_data_json))

    def expect_results():
        expect(page.locator("[aria-busy=true]")).to_have_count(0)
        layout = {"regions": asked[-1]["regions"]}
        expect_photos(page, site.index.search(layout=layout, top=24).results)

    visit(page, "Compose")
    pick(page, "house", "blue")
    drag(page, (0.1, 0.3), (0.3, 0.5))
    expect_region(page, "blue house", (0.1, 0.3, 0.3, 0.5))
    expect_results()

    button(page, "Move").click()
    start, end = on_screen(page, [(0.2, 0.4), (0.8, 0.4)])
    page.mouse.move(*start)
    page.mouse.down()
    with page.expect_response("**/search/layout"):  # before the button is released
        page.mouse.move(*end)
    page.mouse.up()
    drag(page, (0.9, 0.5), (0.95, 0.6))
    expect_region(page, "blue house", (0.7, 0.3, 0.95, 0.6))
    expect_results()
    assert asked[-1]["regions"][0]["box"] == pytest.approx([0.7, 0.3, 0.95, 0.6], abs=0.005)

    button(page, "Paint").click()
    pick(page, "tree", "any colour")
    drag(page, (0.2, 0.2), (0.5, 0.2), (0.5, 0.6), (0.2, 0.6), (0.2, 0.2))
    expect_region(page, "tree", (0.14, 0.14, 0.56, 0.66))
    expect_results()
    x, y = np.transpose(asked[-1]["regions"][1]["polygon"])
    assert abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2 == pytest.approx(0.42 * 0.52, rel=0.03)

    page.get_by_label("Selected object").select_option("car")
    button(page, "Send backward").click()
    expect_results()
    assert [region["object"] for region in asked[-1]["regions"]] == ["car", "house"]


def test_a_layout_is_made_with_the_keyboard(page):
    visit(page, "Compose")
    pick(page, "car")
    button(page, "Add a region").press("Enter")
    for key in ("ArrowRight", "ArrowRight", "Shift+ArrowUp"):
        page.keyboard.press(key)
    expect_region(page, "car", (0.34, 0.3, 0.74, 0.68))
    expect(page.locator(".tile:visible")).to_have_count(24)
    page.keyboard.press("Delete")
    expect(page.locator(".region:visible, .tile:visible")).to_have_count(0)


def test_freehand_objects_become_regions_where_they_were_drawn(page, doodles):
    visit(page, "Compose")
    button(page, "Sketch").click()
    draw(page, HOUSE, (0.7, 0.3, 0.95, 0.6))
    expect_region(page, "house", (0.7, 0.3, 0.95, 0.6))
    car = doodles.sketches[list(doodles.labels).index("car")]
    draw(page, [stroke[::4] for stroke in car.strokes], (0.05, 0.7, 0.4, 0.9))
    expect_region(page, "car", (0.05, 0.7, 0.4, 0.9))
    expect(page.locator(".region:visible")).to_have_count(2)
    expect(page.locator("[aria-busy=true]")).to_have_count(0)
    expect(page.locator(".open:visible").first).to_have_accessible_name(
        re.compile("Found: .*house")
    )


def test_text_is_completed_understood_and_edited_as_a_layout(page, site):
    visit(page, "Type")
    field = page.get_by_role("combobox", name="Describe a photo")
    field.press_sequentially("r")
    expect(page.get_by_role("option")).to_have_text(
        [re.compile(w) for w in ("red", "road", "right")]
    )
    field.press("Enter")
    field.press_sequentially("car le")
    field.press("Tab")
    field.press_sequentially("ye")
    page.get_by_role("option", name="yellow").click()
    field.press_sequentially("car")
    expect(field).to_have_value("red car left of yellow car")
    expect(
        page.get_by_role("heading", name="Photos of “red car left of yellow car”")
    ).to_be_visible()
    expect_photos(page, site.index.search(TEXT, top=24).results)

    expect(page.locator(".layouts button")).to_have_count(8)
    page.locator(".layouts button").first.click()
    expect(page).to_have_title("Compose · sketchseek")
    red, yellow = (page.get_by_role("button", name=f"{c} car,") for c in ("red", "yellow"))
    assert page.locator(".region:visible").count() == 2
    assert red.first.bounding_box()["x"] < yellow.first.bounding_box()["x"]

    visit(page, "Type")
    field.fill("a <img> car")
    field.press("Enter")
    expect(page.locator(".problem:visible")).to_contain_text("unknown word 'img'")
    expect(page.locator(".tile:visible")).to_have_count(0)


def test_results_are_paged_and_viewed(page, site):
    hits = site.index.search("a house", top=48).results
    visit(page, "Type")
    page.get_by_role("combobox").fill("a house")
    expect_photos(page, hits[:24])
    page.locator(".open:visible").last.click()
    viewer = page.get_by_role("dialog")
    expect(viewer.get_by_role("heading")).to_have_text(Path(hits[23].path).name)
    expect(viewer.get_by_role("img")).to_have_js_property("naturalWidth", 128)
    expect(viewer.locator(".match")).to_be_visible()
    photo, match = (viewer.locator(part).bounding_box() for part in ("img", ".match"))
    corner = [(match[a] - photo[a]) / photo["width"] for a in "xy"]
    assert corner == pytest.approx(hits[23].matches[0].box[:2], abs=0.005)

    page.keyboard.press("ArrowRight")
    expect(viewer.get_by_role("heading")).to_have_text(Path(hits[24].path).name)
    page.keyboard.press("Escape")
    expect_photos(page, hits[24:])
    button(page, "Previous page").click()
    expect(page.get_by_text("1\N{EN DASH}24 of 80")).to_be_visible()


def test_an_example_is_searched_and_its_layout_edited(page, site):
    photo = Path(site.index.search(TEXT).results[0].path)
    hits = site.index.search(image=photo, top=24).results
    visit(page, "Example")
    drop(page, "<i>mine.png", photo.read_bytes())
    expect(page.get_by_role("heading", name="Photos like <i>mine.png")).to_be_visible()
    expect_photos(page, hits)

    other = Path(hits[5].path)
    page.locator(".tile:visible").nth(5).hover()
    button(page, f"More like this: {other.name}").click()
    expect(page.get_by_role("heading", name=f"Photos like {other.name}")).to_be_visible()
    expect_photos(page, site.index.search(image=other, top=24).results)
    expect(page.locator(".overlay text")).to_contain_text(["sky"])

    button(page, "Edit layout").click()
    expect(
        page.get_by_role("button", name=re.compile("^sky, 0 to 100% across, 0 to"))
    ).to_be_visible()
    expect(page.locator(".tile:visible").get_by_alt_text(other.name)).to_be_visible()


def test_drawings_are_collected_in_order_and_reviewed(page, site, recognizer):
    visit(page, "Collect")
    prompt = page.get_by_label("Category to draw")
    expect(prompt).not_to_have_value("")
    asked = prompt.input_value()
    assert asked in recognizer.categories
    draw(page, HOUSE)
    button(page, "Save drawing").click()
    expect(prompt).not_to_have_value(asked)
    [file] = (site.drawings / asked).iterdir()
    rows = json.loads(file.read_text())["drawing"]
    for (x, y, _), stroke in zip(rows, fitted(HOUSE), strict=True):
        assert np.transpose([x, y]) / 800 == pytest.approx(stroke, abs=0.005)
    times = np.concatenate([row[2] for row in rows])
    assert times[0] == 0 < times[-1]
    assert np.all(np.diff(times) >= 0)

    prompt.fill("tent (small)")
    for count in (1, 2):
        draw(page, HOUSE[1:2])
        button(page, "Save drawing").click()
        expect(button(page, f"tent (small) {count}")).to_be_visible()
    button(page, "Set aside tent (small) 1").click()
    expect(button(page, "tent (small) 1")).to_be_visible()
    assert len(read_sketches(site.drawings)) == 2
    button(page, "Set aside tent (small) 1").click()
    expect(button(page, "tent (small) 2")).to_be_visible()

    prompt.fill("a/b")
    draw(page, HOUSE[1:2])
    button(page, "Save drawing").click()
    expect(page.get_by_role("alert").first).to_contain_text("cannot name a category")
    expect(page.locator(".stage:visible .ink")).to_have_count(1)
    assert "400" in page.errors.pop()


def test_a_late_reply_never_overwrites_a_newer_one(page, recognizer):
    # The first reply has already arrived, so aborting its request cannot be what stops it.
    page.evaluate(
        """() => {
            const { fetch } = window;
            window.fetch = async (address, options) => {
                if (!address.endsWith("recognize")) return fetch(address, options);
                window.fetch = fetch;
                const body = await (await fetch(address, { ...options, signal: null })).json();
                await new Promise((resolve) => (window.release = resolve));
                return { ok: true, json: async () => body };
            };
        }"""
    )
    walls, roof, _ = fitted(HOUSE)
    drag(page, *roof)
    page.wait_for_function("() => 'release' in window")
    expect(page.locator(".guesses")).to_have_attribute("aria-busy", "true")
    drag(page, *walls)
    late, newest = recognizer.recognize([roof], [roof, walls], top=20)
    assert late.label != newest.label
    expect_guesses(page, newest)
    page.evaluate("async () => { release(); await new Promise(requestAnimationFrame); }")
    expect_guesses(page, newest)


def test_a_bare_server_explains_what_is_missing_and_says_when_it_is_gone(page, recognizer):
    with running(recognizer=recognizer) as url:
        page.goto(url)
        for view in ("Draw", "Compose", "Type", "Example"):
            visit(page, view)
            expect(page.locator("pre:visible")).to_contain_text("sketchseek index")
        visit(page, "Collect")
        expect(page.locator("pre:visible")).to_contain_text("serve --collect")
        visit(page, "Draw")
        draw(page, HOUSE)
        expect(page.get_by_role("heading", name="Looks like house")).to_be_visible()
    drag(page, (0.1, 0.1), (0.2, 0.2))
    expect(page.get_by_role("alert")).to_contain_text("The server does not answer")
    assert "ERR_CONNECTION" in page.errors.pop()


def test_every_view_fits_a_dark_phone_and_names_its_controls(page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(20, 22, 27)")
    for view in ("Draw", "Compose", "Type", "Example", "Collect"):
        visit(page, view)
        if view == "Compose":
            button(page, "Add a region").click()
            expect(page.locator(".tile:visible")).to_have_count(24)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, view
        controls = "button|checkbox|combobox|link|radio|searchbox|textbox|application"
        tree = page.locator("body").aria_snapshot()
        assert not re.findall(rf'- (?:{controls})\b(?! ").*', tree), view
    page.get_by_role("link", name="API").click()
    expect(page.get_by_role("heading", name="POST /api/search/layout")).to_be_visible()
