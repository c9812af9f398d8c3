"""Use the page as a person would: by roles, labels and places on the screen."""

import base64
import os
import re
import shutil
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

_QUIET = ["--disable-gpu", "--disable-quic", "--no-proxy-server"]
_REGION = re.compile(r"(.*), (\d+) to (\d+)% across, (\d+) to (\d+)% down")


def needs(found, what):
    if not found:
        (pytest.fail if os.environ.get("CI_BROWSER") == "1" else pytest.skip)(f"needs {what}")
    return found


def program(*names):
    return needs(next(filter(None, map(shutil.which, names)), None), f"{names[0]} on PATH")


@contextmanager
def chromium():
    path = program("chromium", "chromium-browser")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=_QUIET)


def tab(context):
    """A page that notes its errors. The server's refusals are answers, and not errors."""
    page = context.new_page()
    page.errors = []

    def note(line):
        if line.type == "error" and "status of 40" not in line.text:
            page.errors.append(line.text)

    page.on("pageerror", lambda error: page.errors.append(str(error)))
    page.on("console", note)
    page.add_init_script(path=Path(__file__).with_name("network.js"))
    return page


def start(page, url, view):
    page.goto(f"{url}#{view.lower()}")
    expect(page).to_have_title(f"{view} · sketchseek")
    settled(page)


def visit(page, view):
    page.get_by_role("link", name=view, exact=True).click()
    expect(page).to_have_title(f"{view} · sketchseek")


def settled(page):
    """Wait until every request has its reply, and the page shows it."""
    page.wait_for_function("() => !network.pending && !document.querySelector('[aria-busy=true]')")


@contextmanager
def slow_replies(page, pattern):
    page.evaluate("(pattern) => { network.holding = pattern; }", pattern)
    yield
    page.wait_for_function("() => !network.pending && network.held.length")
    page.evaluate("() => { network.holding = null; network.held.splice(0).forEach((go) => go()); }")
    settled(page)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def heading(page, name):
    return page.get_by_role("heading", name=name)


def guess(page, name):
    return page.get_by_role("region", name="Guesses").get_by_role("button", name=name).first


def pick(page, *names):
    for name in names:
        page.get_by_role("radio", name=name, exact=True).click()


def stage(page):
    return page.locator(".stage:visible")


def on_screen(page, points):
    """Points from 0 to 1 on the stage that is showing, in pixels."""
    x, y, width, height = stage(page).evaluate(
        """(stage) => {
            stage.scrollIntoView({ block: "nearest" });
            const { x, y, width, height } = stage.getBoundingClientRect();
            return [x, y, width, height];
        }"""
    )
    return (np.array(points) * [width, height] + [x, y]).tolist()


@contextmanager
def dragging(page, *points):
    first, *rest = on_screen(page, points)
    page.mouse.move(*first)
    page.mouse.down()
    for point in rest:
        page.mouse.move(*point)
    yield
    page.mouse.up()


def drag(page, *points):
    with dragging(page, *points):
        pass


def touch(page, *points, end="touchEnd"):
    send = page.context.new_cdp_session(page).send
    for number, (x, y) in enumerate(on_screen(page, points)):
        kind = "touchMove" if number else "touchStart"
        send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
    send("Input.dispatchTouchEvent", {"type": end, "touchPoints": []})


def fitted(strokes, box=(0.15, 0.15, 0.85, 0.85)):
    """Strokes stretched to fill a box."""
    points, (start, end) = np.concatenate(strokes), np.reshape(box, (2, 2))
    return [start + (s - points.min(0)) / np.ptp(points, axis=0) * (end - start) for s in strokes]


def draw(page, strokes, box=(0.15, 0.15, 0.85, 0.85)):
    for stroke in fitted(strokes, box):
        drag(page, *stroke)


def drop(page, name, content):
    page.evaluate(
        """([name, text]) => {
            const dataTransfer = new DataTransfer();
            const type = name.endsWith(".svg") ? "image/svg+xml" : "";
            dataTransfer.items.add(new File([Uint8Array.fromBase64(text)], name, { type }));
            const event = new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true });
            document.querySelector("main").dispatchEvent(event);
        }""",
        [name, base64.b64encode(content).decode()],
    )


def ink(page):
    """The strokes on the stage, from 0 to 1."""
    lines = stage(page).locator(".ink").evaluate_all("(all) => all.map((p) => p.getAttribute('d'))")
    return [np.array(d.split("L")[1].split(), float).reshape(-1, 2) / 800 for d in lines]


def regions(page):
    """Each region's name and its box in percent, from back to front."""
    shapes = stage(page).get_by_role("button")
    labels = shapes.evaluate_all("(all) => all.map((shape) => shape.ariaLabel)")
    found = (_REGION.fullmatch(label).groups() for label in labels)
    return [(name, tuple(map(int, (x0, y0, x1, y1)))) for name, x0, x1, y0, y1 in found]


def guesses(page):
    return page.locator(".guesses .name").all_text_contents()


def photos(page):
    """Each photo's name, how many outlines it has, and whether it is shown as no match."""
    return page.locator(".tile:visible").evaluate_all(
        """(tiles) => tiles.map((tile) => [
            tile.querySelector("img").alt,
            tile.querySelectorAll(".match").length,
            tile.parentElement.ariaLabel === "The closest" || tile.querySelector(".badge") !== null,
        ])"""
    )


def expect_photos(page, hits):
    """The page shows these hits in order, less any that tie at the end with nothing found."""
    expected = [[Path(hit.path).name, len(hit.matches), hit.partial] for hit in hits]
    expect(page.locator(".tile:visible img").first).to_have_attribute("alt", expected[0][0])
    settled(page)
    shown = photos(page)
    assert shown == expected[: len(shown)]
    left_out = hits[len(shown) :]
    assert all(hit.partial and not hit.matches and hit.score == hits[-1].score for hit in left_out)
