"""The game's page, as the browser tests use it."""

import os

import pytest

from soccero_agents.analysis import load_replay
from tests.gym.render.matches import at

FIREFOX = os.environ.get("SOCCERO_BROWSER") == "firefox"
PHONE = {"viewport": {"width": 390, "height": 720}, "has_touch": True}


class Screen:
    """The page, used as a person uses it: by the mouse at a place, by the words on a button, or by a key."""

    def __init__(self, page):
        self.page = page

    def kick_off(self, home="A person", away="A person", rules="basic", turns=45, speed="Instant"):
        for field, choice in (("#home", home), ("#away", away), ("#rules", rules)):
            self.page.select_option(field, choice)
        self.page.fill("#turns", str(turns))
        self.page.select_option("#speed", label=speed)
        self.pause().page.click("#kick-off")
        self.page.wait_for_selector("#setup", state="hidden", timeout=180_000)
        return self

    def settle(self):
        self.page.wait_for_function("() => document.querySelector('#decision').ariaBusy === 'false'", timeout=180_000)
        return self

    def place_of(self, selector):
        box = self.page.eval_on_selector(selector, "element => element.getBoundingClientRect().toJSON()")
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def pause(self):
        """Without it, the page takes a quick second press in one place for the rest of a double one."""
        self.page.keyboard.press("Shift")
        return self

    def twice(self, press):
        """A double press, however slow the machine is: no time passes for the page between its halves."""
        self.pause().page.evaluate("""() => {
            window.clock = Object.getOwnPropertyDescriptor(Event.prototype, "timeStamp");
            Object.defineProperty(Event.prototype, "timeStamp", { get: () => 0 });
        }""")
        press()
        self.settle()
        press()
        self.page.evaluate("() => void Object.defineProperty(Event.prototype, 'timeStamp', window.clock)")
        return self.settle()

    def touch(self, x, y):
        if FIREFOX:
            pytest.skip("a tap that Playwright sends to Firefox makes no click, on any page")
        self.page.touchscreen.tap(x, y)

    def double_tap(self, selector):
        place = self.place_of(selector)
        return self.twice(lambda: self.touch(*place))

    def use(self, selector):
        self.pause().page.click(selector)
        return self.settle()

    def coached(self):
        self.page.wait_for_selector("#decision[aria-busy=false] ~ #coach[aria-busy=false]")
        return self

    def click(self, x, y):
        self.pause().page.mouse.click(*self.place_of(f'[data-square="{at(x, y)}"]'))
        return self.settle()

    def press(self, words):
        self.pause().page.locator("#buttons").get_by_role("button", name=words).click()
        return self.settle()

    def key(self, *keys):
        for key in keys:
            self.pause().page.keyboard.press(key)
            self.settle()
        return self

    def text(self, selector):
        return self.page.text_content(selector)

    def square_of(self, side, shirt):
        return int(self.page.get_attribute(f"#figure-{side}-{shirt}", "data-at"))

    def download(self):
        """What the Download link leads to."""
        return load_replay(self.page.request.get(self.page.eval_on_selector("#download", "link => link.href")).body())

    def tap(self, x, y):
        self.pause().touch(*self.place_of(f'[data-square="{at(x, y)}"]'))
        return self.settle()

    def in_view(self, selector):
        box = self.page.locator(selector).bounding_box()
        return (
            box is not None
            and box["height"] > 0
            and box["y"] >= 0
            and box["y"] + box["height"] <= self.page.viewport_size["height"]
        )
