"""The page's views, its address and its results."""

import json
import random
import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import sketchseek
from sketchseek.components.discovery import catalog
from sketchseek.photo_index.building import publishing
from tests.drawings import HOUSE, bitmap, ndjson, svg, write_photos
from tests.plugins.representations import toy_networks as toy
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
    ink,
    needs,
    on_screen,
    photos,
    pick,
    regions,
    settled,
    stage,
    start,
    tab,
    touch,
    visit,
)
from tests.web.support import TEXT, encoded, running

AXE = Path(__file__).parents[2] / "node_modules" / "axe-core" / "axe.min.js"
VIEWS = ("Draw", "Compose", "Type", "Example", "Collect")


@pytest.fixture(scope="module")
def zoo(recognizer, tmp_path_factory):
    """The address and the index of a server whose model takes any words."""
    folder = tmp_path_factory.mktemp("zoo")
    (folder / "photos").mkdir()
    animals = [[(kind, kind % 4, 1), (toy.CAT, 3, 3)][:n] for kind in range(7) for n in (1, 2)]
    for number, things in enumerate(animals):
        Image.fromarray(toy.picture(*things)).save(folder / "photos" / f"{number}.png")
    sketchseek.register("encoder", "toy", toy.ToyEncoder)
    sketchseek.register("detector", "toy", toy.ToyDetector)
    sketchseek.train("scene-open", toy.training(), settings=toy.SETTINGS, out=folder / "model")
    sketchseek.index(folder / "photos", index=folder / "index", model=folder / "model")
    with running(index=folder / "index", recognizer=recognizer) as url:
        yield url, sketchseek.PhotoIndex(folder / "index", recognizer)
    catalog.cache_clear()


def search_for(page, text):
    field = page.get_by_role("search").locator("input")
    field.fill(text)
    field.press("Enter")
    settled(page)


def labels(recognizer, strokes):
    [answer] = recognizer.recognize(list(strokes), top=8)
    return [prediction.label for prediction in answer.predictions]


def as_layout(page):
    named = [(name.split(), np.divide(box, 100).tolist()) for name, box in regions(page)]
    return {"regions": [{"object": w[-1], "attributes": w[:-1], "box": box} for w, box in named]}


# The main flows


def test_guesses_and_photos_follow_a_drawing_through_undo_and_a_reload(page, site, recognizer):
    def expect_strokes(count):
        settled(page)
        assert len(ink(page)) == count
        assert guesses(page) == labels(recognizer, ink(page))

    start(page, site.url, "Draw")
    draw(page, HOUSE)
    expect_strokes(3)
    assert np.concatenate(ink(page)) == pytest.approx(np.concatenate(fitted(HOUSE)), abs=0.004)
    button(page, "Undo").click()
    expect_strokes(2)
    page.keyboard.press("Control+Shift+Z")
    expect_strokes(3)
    expect_photos(page, site.index.search(sketch=HOUSE, top=24).results)

    page.get_by_label("Shaped like mine").check()
    visit(page, "Type")
    page.reload()
    visit(page, "Draw")
    expect_strokes(3)
    expect_photos(page, site.index.search(sketch=ink(page), top=24, by_shape=True).results)


def test_regions_are_dragged_moved_and_resized(page, site):
    start(page, site.url, "Compose")
    pick(page, "house", "blue")
    drag(page, (0.1, 0.3), (0.3, 0.5))
    assert regions(page) == [("blue house", (10, 30, 30, 50))]
    settled(page)
    before = photos(page)

    button(page, "Move").click()
    with dragging(page, (0.2, 0.4), (0.8, 0.4)):
        expect(stage(page).get_by_role("button", name="70 to 90% across")).to_be_visible()
        settled(page)
        assert photos(page) != before
    drag(page, (0.9, 0.5), (0.95, 0.6))
    assert regions(page) == [("blue house", (70, 30, 95, 60))]
    page.get_by_label("Object of region 1").select_option("car")
    assert regions(page) == [("blue car", (70, 30, 95, 60))]
    expect(page.get_by_text("Understood as blue car")).to_be_visible()


def test_text_is_completed_and_its_results_are_paged_and_viewed(page, site):
    start(page, site.url, "Type")
    field = page.get_by_role("combobox", name="Describe a photo")
    field.press_sequentially("a ho")
    field.press("Tab")
    expect(field).to_have_value("a house ")
    hits = site.index.search("a house", top=48).results
    expect_photos(page, hits[:24])

    page.locator(".open").nth(22).click()
    viewer = page.get_by_role("dialog")
    expect(viewer.get_by_role("img")).to_have_js_property("naturalWidth", 128)
    expect(viewer.locator(".match")).to_be_visible()
    photo, match = (viewer.locator(part).bounding_box() for part in ("img", ".match"))
    corner = [(match[a] - photo[a]) / photo["width"] for a in "xy"]
    assert corner == pytest.approx(hits[22].matches[0].box[:2], abs=0.005)
    for hit in hits[23:25]:
        page.keyboard.press("ArrowRight")
        expect(viewer.get_by_role("heading")).to_have_text(Path(hit.path).name)
        settled(page)
    page.keyboard.press("Escape")
    expect(viewer).to_be_hidden()
    expect_photos(page, hits)


def test_an_example_is_searched_and_its_layout_edited(page, site):
    photo = Path(site.index.search(TEXT).results[0].path)
    hits = site.index.search(image=photo, top=24).results
    start(page, site.url, "Example")
    drop(page, "<i>mine.png", photo.read_bytes())
    expect_photos(page, hits)
    page.reload()
    expect(page.get_by_alt_text("<i>mine.png")).to_have_js_property("naturalWidth", 128)
    expect_photos(page, hits)

    other = Path(hits[5].path)
    button(page, f"More like this: {other.name}").click()
    expect_photos(page, site.index.search(image=other, top=24).results)
    expect(page.locator(":focus").get_by_alt_text(other.name)).to_be_visible()
    expect(page.get_by_text(re.compile("The model sees.* sky"))).to_be_visible()
    button(page, "Edit layout").click()
    expect(page.get_by_role("button", name="sky, 0 to 100% across, 0 to")).to_be_visible()
    expect(page.get_by_alt_text(other.name)).to_be_visible()


def test_drawings_are_collected_in_order_and_reviewed(page, site, recognizer):
    start(page, site.url, "Collect")
    prompt = page.get_by_label("Category to draw")
    asked = prompt.input_value()
    assert asked in recognizer.categories
    draw(page, HOUSE)
    page.reload()
    button(page, "Save drawing").click()
    expect(prompt).not_to_have_value(asked)
    [file] = (site.drawings / asked).iterdir()
    rows = json.loads(file.read_text())["drawing"]
    for (x, y, _), stroke in zip(rows, fitted(HOUSE), strict=True):
        assert np.transpose([x, y]) / 800 == pytest.approx(stroke, abs=0.005)
    times = np.concatenate([row[2] for row in rows])
    assert times[0] == 0 < times[-1]
    assert np.all(np.diff(times) >= 0)

    for count in (0, 1):
        button(page, f"Set aside {asked} 1").click()
        expect(button(page, f"{asked} {count}")).to_be_visible()
        assert file.exists() == bool(count)
        settled(page)

    prompt.fill("a/b")
    draw(page, HOUSE[1:2])
    button(page, "Save drawing").click()
    expect(page.get_by_text("cannot name a category")).to_be_visible()
    assert len(ink(page)) == 1


# Drawing and composing


def test_a_finger_a_pen_and_the_keyboard_all_draw(page, site):
    start(page, site.url, "Draw")
    walls, roof, _ = fitted(HOUSE)
    touch(page, *walls)
    send, roof = page.context.new_cdp_session(page).send, on_screen(page, roof)
    kinds = ["mousePressed", "mouseMoved", "mouseMoved", "mouseReleased"]
    for kind, (x, y) in zip(kinds, [*roof, roof[-1]], strict=True):
        pen = {"pointerType": "pen", "button": "left", "clickCount": 1}
        send("Input.dispatchMouseEvent", {"type": kind, "x": x, "y": y, **pen})
    expect(heading(page, "Looks like house")).to_be_visible()
    stage(page).focus()
    for key in ("Space", "ArrowRight", "ArrowDown", "Space"):
        page.keyboard.press(key)
    assert ink(page)[2].tolist() == [[0.5, 0.5], [0.525, 0.5], [0.525, 0.525]]


def test_drawings_are_saved_and_a_bad_file_changes_nothing(page, site, recognizer, tmp_path):
    start(page, site.url, "Draw")
    drop(page, "a.ndjson", ndjson().encode())
    expect(heading(page, "Looks like house")).to_be_visible()
    for kind in ("SVG", "PNG"):
        with page.expect_download() as saving:
            button(page, f"Save {kind}").click()
        saving.value.save_as(tmp_path / saving.value.suggested_filename)
    assert [answer.label for answer in recognizer.recognize(tmp_path)] == ["house", "house"]
    assert (tmp_path / "house.svg").read_text().count("<path") == len(HOUSE)

    drop(page, "<b>notes.txt", b"words")
    expect(page.get_by_role("alert").get_by_text("<b>notes.txt: is damaged")).to_be_visible()
    assert len(ink(page)) == 3


def test_a_layout_is_made_with_the_keyboard_and_a_loop_is_filled_in(page, site):
    start(page, site.url, "Compose")
    pick(page, "car")
    button(page, "Add a region").press("Enter")
    for key in ("ArrowRight", "ArrowRight", "Shift+ArrowUp"):
        page.keyboard.press(key)
    assert regions(page) == [("car", (34, 30, 74, 68))]
    expect_photos(page, site.index.search(layout=as_layout(page), top=24).results)
    page.keyboard.press("Delete")
    assert (regions(page), photos(page)) == ([], [])

    button(page, "Paint").click()
    with page.expect_request("**/api/search") as asked:
        drag(page, (0.2, 0.2), (0.5, 0.2), (0.5, 0.6), (0.2, 0.6), (0.2, 0.2))
    x, y = np.transpose(asked.value.post_data_json["regions"][0]["polygon"])
    assert abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2 == pytest.approx(0.42 * 0.52, rel=0.03)


def test_words_join_any_other_query_and_a_region_takes_any_phrase(page, zoo):
    url, index = zoo
    start(page, url, "Compose")
    page.get_by_label("Name any object").fill("fox")
    page.keyboard.press("Enter")
    drag(page, (0.5, 0.25), (0.75, 0.5))
    search_for(page, "without a cat")
    hits = index.search("without a cat", layout=as_layout(page), top=24).results
    assert [Path(hit.path).stem for hit in hits if not hit.partial] == ["12"]
    expect_photos(page, hits)
    expect(heading(page, "1 photo matches")).to_be_visible()

    visit(page, "Example")
    drop(page, "cat.png", Path(hits[0].path).read_bytes())
    search_for(page, "a cat")
    expect_photos(page, index.search("a cat", image=hits[0].path, top=24).results)

    visit(page, "Draw")
    draw(page, HOUSE)
    expect_photos(page, index.search("a cat", sketch=ink(page), top=24).results)
    settled(page)
    guess(page, second := guesses(page)[1]).click()
    expect_photos(page, index.search("a cat", sketch=ink(page), category=second, top=24).results)


# Results


def test_no_match_is_said_plainly_and_a_verdict_names_all_that_was_asked(page, zoo):
    start(page, zoo[0], "Type")
    search_for(page, "three cats")
    expect(heading(page, "No photo matches")).to_be_visible()
    expect(page.get_by_role("list", name="Matches")).to_have_count(0)
    closest = page.get_by_role("list", name="The closest").get_by_role("button").first
    expect(closest).to_have_accessible_name(
        "5.png. Asked for: 3 × cat. Found: 2 × cat. Seems to lack: 3 × cat."
    )


def test_the_full_view_gives_the_date_the_folder_the_path_and_the_photo(page, site, tmp_path):
    start(page, site.url, "Type")
    search_for(page, "a house")
    button(page, "Filters").click()
    page.get_by_label("Folder").fill("trip")
    page.keyboard.press("Enter")
    [best, *_] = hits = site.index.search("a house", within="trip", top=24).results
    expect_photos(page, hits)

    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.locator(".open").first.click()
    viewer = page.get_by_role("dialog")
    for fact in (f"{round(100 * best.score)}%", f"{best.date:%B} {best.date.day},", "trip"):
        expect(viewer).to_contain_text(fact)
    button(page, "Copy path").click()
    expect(viewer).to_contain_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == best.path
    with page.expect_download() as saving:
        page.get_by_role("link", name="Save full size").click()
    assert Image.open(saving.value.path()).size == Image.open(best.path).size

    page.keyboard.press("Escape")
    page.get_by_label("Before").fill("2001")
    page.keyboard.press("Enter")
    expect(heading(page, "No photo passes the filters")).to_be_visible()


def test_back_a_reload_and_a_copied_link_give_the_same_results(page, site):
    def shown():
        settled(page)
        return page.url, photos(page)

    start(page, site.url, "Type")
    search_for(page, "a tree")
    tree = shown()
    search_for(page, TEXT)
    cars = shown()
    visit(page, "Compose")
    pick(page, "car", "red")
    drag(page, (0.1, 0.7), (0.4, 0.9))
    button(page, "Sketch").click()
    draw(page, HOUSE, (0.7, 0.1, 0.95, 0.4))
    layout, drawn = shown(), regions(page)
    assert tree[1] != cars[1] != layout[1]

    copied = tab(page.context)
    copied.goto(layout[0])
    page.reload()
    for other in (copied, page):
        expect(other.locator(".tile").first).to_be_visible()
        settled(other)
        assert (regions(other), photos(other)) == (drawn, layout[1])
    page.go_back()
    for earlier in (cars, tree):
        page.go_back()
        assert shown() == earlier
    expect(page.get_by_role("combobox")).to_have_value("a tree")

    copied.goto(f"{site.url}#draw?ink=!")
    expect(copied.get_by_text("This link is damaged")).to_be_visible()
    assert copied.errors == []


@pytest.mark.parametrize("seed", [1, 2])
def test_any_order_of_edits_and_late_replies_leaves_the_answer_to_what_is_drawn(
    page, site, recognizer, doodles, seed
):
    rng, compared = random.Random(seed), []
    files = [("a.svg", svg().encode()), ("a.png", encoded(bitmap(HOUSE[:2]))), ("a.txt", b"no")]
    files += [("a.ndjson", ndjson(one.strokes).encode()) for one in doodles.sketches[::40]]

    def stroke(tool):
        button(page, tool).click()
        drag(page, *np.reshape([rng.random() for _ in range(6)], (3, 2)))

    def release():
        let_go = "(n) => network.held.splice(n % (network.held.length || 1), 1)[0]?.()"
        page.evaluate(let_go, rng.randrange(99))

    def compare():
        """A part that does not say that it is waiting holds the answer, at any moment."""
        page.wait_for_function("() => !network.pending")
        is_busy = page.locator("[aria-busy]").evaluate_all("(all) => all.map((e) => e.ariaBusy)")
        strokes = ink(page)
        if is_busy[0] == "false":
            assert guesses(page) == (labels(recognizer, strokes) if strokes else [])
            compared.append(len(strokes))
        if is_busy[1] == "false" and strokes and guesses(page)[0] in ("car", "house", "tree"):
            hits = site.index.search(sketch=strokes, top=24).results
            assert photos(page)[0][0] == Path(hits[0].path).name
        elif is_busy == ["false", "false"] and not strokes:
            assert photos(page) == []

    steps = [
        lambda: stroke("Pen"),
        lambda: stroke(rng.choice(["Pen", "Erase"])),
        lambda: drop(page, *rng.choice(files)),
        lambda: page.keyboard.press("Control+Z"),
        lambda: page.keyboard.press(rng.choice(["Control+Z", "Control+Y"])),
        release,
        release,
    ]
    start(page, site.url, "Draw")
    for _ in range(4):
        page.evaluate("() => { network.holding = 'recognize|search'; }")
        for _ in range(8):
            rng.choice(steps)()
            compare()
        page.evaluate("() => { network.holding = null; }")
        while page.evaluate("network.held.length"):
            release()
        settled(page)
        compare()
    assert len(set(compared)) > 2


# The server's state


def test_the_page_follows_an_index_as_it_is_built(page, scenes, scene_model, recognizer, tmp_path):
    folder, path = write_photos(tmp_path / "photos", scenes.database[:30]), tmp_path / "index"
    sketchseek.index(folder, index=path, model=scene_model)
    with running(index=path, recognizer=recognizer) as url:
        start(page, url, "Type")
        search_for(page, "sky")
        with publishing(path, 60, lambda _: None) as advance:
            advance(30)
            expect(page.get_by_role("banner")).to_contain_text("Indexing 30 of 60")
            expect(heading(page, "so far")).to_be_visible()
        sketchseek.index(write_photos(folder, scenes.database[30:60]), index=path)
        button(page, "Show more").click()
        expect(page.get_by_role("banner")).to_contain_text("60 photos")
        expect(page.get_by_role("progressbar")).to_have_count(0)
        expect_photos(page, sketchseek.PhotoIndex(path).search("sky", top=48).results)
        page.goto("about:blank")


def test_a_first_run_asks_for_its_token_says_what_it_lacks_and_when_it_is_gone(page, recognizer):
    with running(recognizer=recognizer, token="a-long+enough&token") as url:
        page.goto(f"{url}-wrong")
        expect(heading(page, "That token is not this server’s")).to_be_visible()
        page.get_by_label("Token").fill("a-long+enough&token")
        page.keyboard.press("Enter")
        for view in VIEWS:
            visit(page, view)
            command = "serve --collect" if view == "Collect" else "sketchseek index"
            expect(page.get_by_text(command)).to_be_visible()
        visit(page, "Draw")
        draw(page, HOUSE)
        expect(heading(page, "Looks like house")).to_be_visible()
    expect(page.get_by_role("alert").first).to_contain_text("The server does not answer")
    page.goto("about:blank")
    page.errors[:] = [error for error in page.errors if "ERR_CONNECTION" not in error]


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 360)])
def test_every_view_fits_the_screen_and_passes_axe(page, site, scheme, width):
    def check():
        settled(page)
        assert page.evaluate("document.documentElement.scrollWidth") <= width, page.url
        found = page.evaluate("axe.run({ resultTypes: ['violations'] }).then((r) => r.violations)")
        assert [(one["id"], one["nodes"][0]["html"]) for one in found] == [], page.url

    page.add_init_script(path=needs(AXE.exists() and AXE, "axe-core: run `npm ci`"))
    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(color_scheme=scheme)
    start(page, site.url, "Draw")
    drop(page, "a.svg", svg().encode())
    button(page, "Filters").click()
    check()
    visit(page, "Compose")
    button(page, "Add a region").click()
    check()
    visit(page, "Type")
    search_for(page, TEXT)
    check()
    page.locator(".open").first.click()
    check()
    page.get_by_role("dialog").get_by_role("button", name="More like this").click()
    check()
    visit(page, "Collect")
    drag(page, (0.2, 0.2), (0.8, 0.8))
    button(page, "Save drawing").click()
    check()
    page.get_by_role("link", name="API").click()
    expect(heading(page, "POST /api/search/layout")).to_be_visible()
    check()
