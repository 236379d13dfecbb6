import os
import shutil
import threading
from collections import defaultdict
from contextlib import ExitStack
from functools import partial

import pytest

from tests.agents.web.screen import FIREFOX

# Every host but this machine is made unknown to the browser.
FLAGS = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


FIREFOX_OFFLINE = {"network.dns.disabled": True, "network.trr.mode": 5, "network.captive-portal-service.enabled": False}


@pytest.fixture(scope="package")
def browser():
    """Chromium, or with SOCCERO_BROWSER=firefox an installed Firefox."""
    names = ("firefox-esr", "firefox") if FIREFOX else ("chromium", "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    if os.environ.get("CI") or FIREFOX:
        assert path, f"{names[0]} is not on PATH"
    elif path is None:
        pytest.skip("no Chromium on PATH")
    else:
        pytest.importorskip("playwright")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        if FIREFOX:
            yield playwright.firefox.launch(
                channel="moz-firefox", executable_path=path, firefox_user_prefs=FIREFOX_OFFLINE
            )
        else:
            yield playwright.chromium.launch(executable_path=path, args=FLAGS)


@pytest.fixture(scope="package")
def spare_pages(browser):
    """By their options. A new window costs more than most tests."""
    return defaultdict(list)


@pytest.fixture
def visit(browser, spare_pages):
    """Opens an address. The test fails if a script does, or if a page asks any other origin for anything."""
    problems = []
    with ExitStack() as afterwards:

        def open_page(address, **options):
            spare = spare_pages[repr(options)]
            page = spare.pop() if spare else browser.new_page(**{"viewport": {"width": 1200, "height": 760}, **options})
            afterwards.callback(page.close if FIREFOX else partial(spare.append, page))  # only its newest has the focus
            for event, listener in {
                "pageerror": lambda error: problems.append(error),
                "console": lambda message: "Security Policy" in message.text and problems.append(message.text),
                "request": lambda sent: (
                    sent.url.startswith((address.partition("#")[0], "data:")) or problems.append(sent.url)
                ),
            }.items():
                page.on(event, listener)
                afterwards.callback(page.remove_listener, event, listener)
            afterwards.callback(page.goto, "about:blank")
            afterwards.callback(page.evaluate, "localStorage.clear(); sessionStorage.clear()")
            page.set_default_timeout(120_000)
            page.goto(address)
            assert not problems
            return page

        yield open_page
    assert not problems


@pytest.fixture(autouse=True)
def rough_chances(monkeypatch):
    """The pages only show them, and the coach's own tests hold them to playing on."""
    monkeypatch.setattr("soccero_agents.analysis.prospects.FINEST", 1 / 10)


@pytest.fixture
def served():
    """Starts the game's server for a lobby, and gives its address."""
    from soccero_agents.web.app import create_app
    from soccero_agents.web.server import listen

    servers = []

    def start(lobby):
        servers.append(server := listen(create_app(lobby), 0))
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        return "http://{}:{}/".format(*server.socket.getsockname())

    yield start
    for server in servers:
        server.shutdown()


@pytest.fixture
def starting_from(served, visit, monkeypatch):
    """A match from a position of the test's own: by default, two people at one screen."""
    from soccero_agents.web import lobby as lobbies
    from tests.agents.web.screen import Screen

    def start(game, lobby=None, screen=None, name="", **order):
        page = visit(served(lobby or lobbies.Lobby()), **screen or {})
        monkeypatch.setattr(lobbies, "Game", lambda rules, seed: game)
        page.fill("#home-name", name)
        return Screen(page).kick_off(**order).settle()

    return start
