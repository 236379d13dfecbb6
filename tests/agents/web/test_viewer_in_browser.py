import pytest

from soccero_agents.cli.main import main
from soccero_gym.replay import Replay
from soccero_gym.text import spell
from tests.places import FIXTURES

FIXTURE = FIXTURES / "replay-v1-officials.json"


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    path = tmp_path_factory.mktemp("viewer") / "match.html"
    assert main(["replay", str(FIXTURE), "--html", str(path)]) == 0
    return path.as_uri()


def move_shown(page):
    return int(page.text_content("#counter").split()[1])


def test_scrubbing_shows_the_recorded_positions(exported, visit):
    page, replay = visit(exported), Replay.load(FIXTURE)
    for frame in ("200", "15"):
        page.fill("#scrubber", frame)
        squares = page.eval_on_selector_all(".figure", "all => all.map(each => Number(each.dataset.at))")
        home, away = replay.game(move_shown(page)).position()["players"]
        assert set(squares) == {*home, *away} - {None}
        before = replay.game(move_shown(page) - 1)
        assert page.text_content("#notation") == spell(before, [replay.moves[move_shown(page) - 1]])
    page.keyboard.press("End")
    assert (move_shown(page), page.text_content("#clock")) == (len(replay), "Full time")


def test_jumping_to_goals_and_remarks(exported, visit):
    page = visit(exported, viewport={"width": 360, "height": 740})
    goals = [move for move, text in enumerate(Replay.load(FIXTURE).commentary(), 1) if "Goal for" in text]
    for move in goals:
        page.click("#next-goal")
        assert move_shown(page) == move
    page.locator("#banner", has_text="Goal for").wait_for()
    assert page.get_attribute("#next-goal:focus", "aria-disabled") == "true"
    page.reload()
    assert move_shown(page) == goals[-1]
    page.get_by_role("button", name="Half time").click()
    page.locator("#clock", has_text="2nd half, turn 1 ").wait_for()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_play_and_pause(exported, visit):
    page = visit(exported)
    page.select_option("#speed", label="Very fast")
    page.click("#toggle")
    page.wait_for_function("() => document.querySelector('#scrubber').value > 5")
    page.keyboard.press("Shift")  # so that it is no double click
    page.get_by_role("button", name="Pause").click()
    paused = move_shown(page)
    page.keyboard.press("ArrowLeft")
    assert (move_shown(page), page.text_content("#toggle")) == (paused - 1, "Play")
    page.click("#forward")
    page.keyboard.press("Space")
    assert page.text_content("#toggle") == "Pause", "Space plays, and does not repeat the last click"
