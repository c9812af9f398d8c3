"""Drive a stock Firefox over WebDriver BiDi. Playwright needs commands that the ESR lacks."""

import itertools
import json
import re
import subprocess
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from websockets.sync.client import connect

from tests.web.browsing import program

# It reaches no other host, and starts no process or animation that the tests do not need.
_SETTINGS = {
    "network.dns.disabled": True,
    "browser.newtabpage.enabled": False,
    "browser.startup.page": 0,
    "dom.ipc.processPrelaunch.enabled": False,
    "layout.frame_rate": 10,
    "ui.prefersReducedMotion": 1,
}
_KEYS = {"Enter": "\ue007", "Tab": "\ue004", "Escape": "\ue00c", "Control": "\ue009"}
_KEYS |= {"ArrowRight": "\ue014"}
_WAIT = """async () => {
    for (const end = Date.now() + 60_000; Date.now() < end; ) {
        const value = %s;
        if (value) return value;
        await new Promise((resolve) => setTimeout(resolve, 20));
    }
    throw new Error("timed out");
}"""


@contextmanager
def firefox(profile):
    lines = (
        f"user_pref({json.dumps(name)}, {json.dumps(to)});\n" for name, to in _SETTINGS.items()
    )
    (profile / "user.js").write_text("".join(lines))
    command = [program("firefox-esr", "firefox"), "--headless", "--no-remote", "--profile", profile]
    command += ["--remote-debugging-port=0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = next(
                found[0] for line in process.stderr if (found := re.search(r"ws:\S+", line))
            )
            with connect(
                f"{address}/session", proxy=None, open_timeout=120, ping_interval=None
            ) as link:
                yield Tab(link)
        finally:
            process.kill()


class Tab:
    def __init__(self, link):
        self.link, self.ids, self.errors = link, itertools.count(), []
        self.send("session.new", capabilities={})
        self.send("session.subscribe", events=["log.entryAdded"])
        self.context = self.send("browsingContext.getTree")["contexts"][0]["context"]
        self.here("browsingContext.setViewport", viewport={"width": 1280, "height": 900})
        source = Path(__file__).with_name("network.js").read_text()
        self.send("script.addPreloadScript", functionDeclaration=f"() => {{ {source} }}")

    def send(self, method, **params):
        self.link.send(
            json.dumps({"id": (number := next(self.ids)), "method": method, "params": params})
        )
        while (message := json.loads(self.link.recv(120))).get("id") != number:
            if (entry := message["params"])["level"] == "error":
                self.errors.append(entry["text"])
        assert message["type"] == "success", message
        return message["result"]

    def here(self, method, **params):
        return self.send(method, context=self.context, **params)

    def goto(self, url):
        self.here("browsingContext.navigate", url=url, wait="complete")
        self.settled()

    def reload(self):
        self.here("browsingContext.reload", wait="complete")
        self.settled()

    def evaluate(self, function, argument=None):
        call = f"({function})({json.dumps(argument)})"
        reply = self.send(
            "script.evaluate",
            expression=f"Promise.resolve({call}).then((value) => JSON.stringify(value ?? null))",
            target={"context": self.context},
            awaitPromise=True,
        )
        assert reply["type"] == "success", (function, reply["exceptionDetails"]["text"])
        return json.loads(reply["result"]["value"])

    def until(self, condition):
        return self.evaluate(_WAIT % condition)

    def shows(self, text):
        return self.until(f"document.body.innerText.includes({json.dumps(text)})")

    def settled(self):
        self.until("document.querySelector('nav') && !network.pending")
        self.until("!document.querySelector('[aria-busy=true]')")

    def all(self, selector, name):
        """A property of each element."""
        each = "([selector, name]) => [...document.querySelectorAll(selector)].map((e) => e[name])"
        return self.evaluate(each, [selector, name])

    def find(self, role, name):
        locator = {"type": "accessibility", "value": {"role": role, "name": name}}
        [node, *_] = self.here("browsingContext.locateNodes", locator=locator)["nodes"]
        return {"sharedId": node["sharedId"]}

    def click(self, role, name):
        origin = {"type": "element", "element": self.find(role, name)}
        self._press_along([{"x": 0, "y": 0, "origin": origin}])

    def visit(self, view):
        self.click("link", view)
        self.until(f"document.title.startsWith('{view}')")
        self.settled()

    def drag(self, *points):
        box = self.evaluate("() => document.querySelector('.stage').getBoundingClientRect()")
        places = np.array(points) * box["width"] + [box["x"], box["y"]]
        self._press_along([{"x": x, "y": y} for x, y in places.round().astype(int).tolist()])

    def _press_along(self, places):
        first, *rest = ({"type": "pointerMove", **place} for place in places)
        down, up = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
        self._perform("pointer", [first, down, *rest, up])

    def press(self, *chords):
        """Each is a key, or keys joined by "+"."""
        for chord in chords:
            keys = [_KEYS.get(key, key) for key in chord.split("+")]
            self._perform(
                "key", [{"type": t, "value": k} for t in ("keyDown", "keyUp") for k in keys]
            )

    def _perform(self, kind, actions):
        self.here("input.performActions", actions=[{"type": kind, "id": kind, "actions": actions}])
        self.settled()

    def choose_file(self, path):
        locator = {"type": "css", "value": "[type=file]"}
        [node] = self.here("browsingContext.locateNodes", locator=locator)["nodes"]
        self.here("input.setFiles", element={"sharedId": node["sharedId"]}, files=[str(path)])
