import pytest

from soccero_agents.analysis import analyse
from soccero_agents.web.report import report_page
from soccero_gym import InputError
from tests.agents.analysis.matches import open_goal, replay_of
from tests.pitch import DONE, ONE, SHOOT

NAME = "</script><img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def analysis():
    """Home passes up an open goal, away does nothing about it, and home scores."""
    moves = (ONE, DONE, ONE, DONE, SHOOT, (9, 26))
    return analyse(replay_of(open_goal([3, 3, 4, 3, 6]), *moves, names=(NAME, "Bob")))


@pytest.fixture
def report(analysis, visit, tmp_path):
    def open_report(anchor="", links=(), **options):
        (path := tmp_path / "report.html").write_text(report_page(analysis, *links), encoding="utf-8")
        return visit(path.as_uri() + anchor, **options)

    return open_report


def test_it_is_read_by_keyboard(report, analysis):
    page = report()
    assert page.inner_text("#verdict").startswith(f"Move {analysis.worst[0]['move']}: Blunder")
    assert page.locator("#worst button").count() == len(analysis.worst)
    assert page.locator("#graph .goal").count() == 1
    assert page.locator("#graph .blunder").count() == sum(side["grades"]["blunder"] for side in analysis.sides)
    page.keyboard.press("Home")
    assert "Shoot with </script><img" in page.inner_text("#better")
    assert page.locator("img").count() == 0
    assert page.locator(".arrows.better .number").count() == 1
    page.focus("#better input")
    page.keyboard.press("Space")
    assert page.locator(".arrows.better").count() == 0
    page.keyboard.press("ArrowRight")
    assert page.inner_text("#verdict").startswith("Move 2")
    page.keyboard.press("n")
    assert page.inner_text("#verdict").startswith(f"Move {min(m['move'] for m in analysis.worst if m['move'] > 2)}:")
    page.focus("#goals button")
    page.keyboard.press("Enter")
    assert "Goal for" in page.inner_text("#played")
    assert page.locator("a").count() == 0


def test_it_fits_a_phone_and_offers_to_play_on(report):
    page = report("#move=3", ("/#from={move}&side={side}", "/"), viewport={"width": 360, "height": 720})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert [link.get_attribute("href") for link in page.locator("a").all()] == [
        "/#from=2&side=0",
        "/#from=2&side=1",
        "/",
    ]
    page.locator("#graph .goal circle").click()
    assert page.inner_text("#verdict") == "Move 6"


def test_a_replay_without_moves_has_a_report(visit, tmp_path):
    empty = analyse(replay_of(open_goal()))
    (path := tmp_path / "report.html").write_text(report_page(empty), encoding="utf-8")
    assert "stops before full time" in visit(path.as_uri()).inner_text("#warnings")
    with pytest.raises(InputError, match=r"needs \{move\}"):
        report_page(empty, "/")
