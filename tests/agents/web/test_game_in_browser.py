import random

import pytest

from soccero_agents.web import table as matches
from soccero_agents.web.lobby import Lobby
from soccero_gym import Rules
from soccero_gym.replay import Replay
from tests.agents.web import tutor
from tests.agents.web.screen import FIREFOX, PHONE, Screen
from tests.gym.render.matches import OFFICIALS, at, position

OFFERED = "[data-target]:not(.picked), #buttons [aria-disabled=false]:not([data-name=BACK])"


@pytest.mark.parametrize(
    ("rules", "home", "away", "options"), [("basic", "A person", "easy", {}), ("extended", "easy", "A person", PHONE)]
)
def test_a_whole_match_by_clicks(rules, home, away, options, served, visit):
    page, rng = visit(served(Lobby(seed=2)), **options), random.Random(0)
    screen = Screen(page).kick_off(home, away, rules, turns=3).settle()
    while screen.text("#whose") != "Full time":
        places = page.eval_on_selector_all(OFFERED, "all => all.map(each => each.getBoundingClientRect().toJSON())")
        assert all(box["bottom"] <= page.viewport_size["height"] for box in places), "a turn needs no scrolling"
        box, version = rng.choice(places), page.get_attribute("#decision", "data-version")
        screen.pause().page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        if screen.settle().page.is_visible("#confirm"):
            screen.pause().page.mouse.click(*screen.place_of("#confirm"))
        assert screen.settle().text("#refusal") == ""
        assert screen.in_view("#caption")
        assert page.get_attribute("#decision", "data-version") != version
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
    with page.expect_download() as download:
        screen.pause().page.get_by_role("link", name="Download").click()
    replay = screen.download() if FIREFOX else Replay.load(download.value.path())  # Playwright misses Firefox's file
    assert replay.game().over
    assert replay.rules == Rules.load(rules).replace(turns_per_half=3)
    assert screen.text("#score").split()[::2] == [str(goals) for goals in replay.score]
    assert screen.square_of(1, 4) == replay.game().position()["players"][1][4]


def test_a_corner_with_free_moves_that_is_headed_on(starting_from):
    dice = [2, 3, 1, 5, 3, 3, 1, 2]
    screen = starting_from(position(Rules.extended(), {9: (8, 22)}, {}, (8, 22), dice), speed="Fast")
    screen.press("Shoot").page.mouse.click(*screen.place_of(f'[data-square="{at(8, 26)}"]'))
    screen.page.locator("#banner").get_by_text("The keeper tips it wide").wait_for()
    assert "Corner to home: the keeper tips it wide" in screen.settle().text("#remarks")
    screen.page.select_option("#speed", label="Instant")
    assert screen.text("#whose") == "Away to move"
    screen.click(1, 25).click(3, 9)  # the defenders choose the flag, and home its taker
    assert screen.text("#heading").startswith("Corner to home: 10 free moves left")
    assert "goal area" in screen.click(8, 22).click(7, 25).text("#refusal")
    screen.press("Think again").click(11, 11).click(4, 25).click(8, 22).click(7, 19).press("Ready")
    assert "stand back" in screen.click(3, 17).click(2, 24).text("#refusal")
    screen.click(3, 25).press("Ready")
    assert [screen.square_of(*player) for player in ((0, 5), (0, 10), (1, 8))] == [at(1, 25), at(4, 25), at(3, 25)]
    assert screen.press("Long kick").click(7, 19).text("#heading") == "Head it on?"
    screen.press("Head it on")
    assert screen.text("#dice") == "Header"
    assert "Home 9 heads it into space" in screen.click(9, 19).use("#confirm").text("#remarks")


def test_a_headed_goal(starting_from):
    screen = starting_from(position(Rules.extended(), {9: (3, 19), 10: (7, 23)}, {1: (15, 24)}, (3, 19), [2, 2, 1, 3]))
    screen.press("Roll two dice").press("Pass").click(7, 23).press("Head it on")
    assert screen.page.locator(f'.sure[data-target="{at(7, 26)}"]').count() == 1
    assert "Goal for home, 1-0: home 10 heads it in" in screen.click(7, 26).text("#remarks")
    assert screen.text("#heading") == "Kick-off to away: roll for the kick"


def test_the_referee_gives_a_penalty_after_a_review(starting_from):
    game = position(Rules.extended(**OFFICIALS), {1: (9, 4)}, {9: (9, 3)}, (9, 3), [1, 2, 2, 1, 1, 1])
    screen = starting_from(game).press("Roll one die").click(9, 4).click(9, 3)
    assert "Penalty to away: after a video review, home 1 fouls away 9" in screen.text("#remarks")
    assert screen.text("#dice") == "TacklerHolderRefereeReview"
    assert screen.text("#team-0 .booking.yellow") == "1"


def test_the_keyboard_alone_and_a_reload_in_the_middle_of_a_run(starting_from):
    screen = starting_from(position(Rules.basic(), {9: (9, 12)}, {}, (9, 12), [3]))
    screen.key("1", "n", "Enter", "Escape")
    assert screen.text("#heading") == "3 points: pass, or pick a player"
    screen.key("n", "Enter")
    before = screen.text("aside #prompt"), screen.text("#caption"), screen.page.inner_html("#targets-layer")
    screen.page.reload()
    screen.settle()
    assert (screen.text("aside #prompt"), screen.text("#caption"), screen.page.inner_html("#targets-layer")) == before
    screen.key("ArrowRight", "ArrowRight")
    assert screen.text("#pointed") == "Run here for 2 points (j14)"
    screen.key("Enter")
    assert screen.square_of(0, 9) == at(9, 14)


def test_a_double_click_and_a_second_tab_move_once(starting_from, visit):
    screen = starting_from(position(Rules.basic(), {9: (9, 12)}, {}, (9, 12), seed=0))
    other = Screen(visit(screen.page.url)).settle()
    screen.page.mouse.dblclick(*screen.place_of("[data-name=TWO]"), delay=80)
    other.press("Roll one die")
    assert other.text("#heading") == screen.settle().text("#heading")
    assert screen.download().moves == (514,)


def test_names_stay_text(served, visit):
    name, page = "</script><img src=x onerror=f()>$data", visit(served(Lobby()))
    page.fill("#home-name", name)
    screen = Screen(page).kick_off().settle()
    assert screen.text("#team-0 strong") == name
    page.goto(page.eval_on_selector("#review", "link => link.href"))
    assert screen.text("#team-0 strong") == name
    assert page.locator("img").count() == 0


def test_two_managers_can_be_watched_paused_and_stepped(served, visit):
    page = visit(served(Lobby(seed=0)))
    screen = Screen(page).kick_off("easy", "random", "five_a_side", turns=4, speed="Normal")
    page.get_by_role("button", name="Pause").click(timeout=180_000)
    moves = len(screen.settle().download())
    assert len(screen.press("One move").download()) == moves + 1
    page.select_option("#speed", label="Instant")
    assert screen.press("Play on").text("#whose") == "Full time"


def test_the_sandglass_runs_out_by_itself(served, visit, monkeypatch):
    monkeypatch.setattr(matches, "SANDGLASS_SECONDS", 0.05)
    page = visit(served(Lobby(sandglass=True)))
    screen = Screen(page).kick_off(turns=1)
    page.locator("#whose", has_text="Full time").wait_for()
    assert "Home runs out of time" in screen.text("#remarks")
    assert set(screen.download().moves) == {-1}


def test_a_policys_probabilities(starting_from):
    screen = starting_from(position(Rules.basic(), {9: (9, 12)}, {}, (9, 12), [2, 1]), Lobby(coach=tutor.NAME))
    screen.use("#coach-switch").coached().use("#coach-name").page.get_by_label("Show how likely").check()
    assert screen.text("[data-name=TWO] .chance") == "75%"
    assert screen.press("Roll one die").press("Pass").text(f'[data-odds="{at(11, 14)}"]') == "75%"


def test_single_rules_bring_in_what_they_need(served, visit):
    page = visit(served(Lobby()))
    page.click("#setup summary")
    page.get_by_label("Headers").check()
    page.get_by_label("Shoot-out").check()
    assert Screen(page).kick_off().settle().download().rules == Rules.basic(air=True, headers=True, shootout=True)


def test_a_match_that_the_server_has_forgotten(served, visit):
    page = visit(served(Lobby()) + "#0123")
    page.locator("#setup-error", has_text="no longer on the server").wait_for()
    assert Screen(page).kick_off().settle().text("#heading") == "Kick-off to home: roll for the kick"


def test_the_menu_lists_the_ladder_in_order_with_a_word_on_each_rung(served, visit):
    page = visit(served(Lobby()))
    labels = page.locator("#away option").all_inner_texts()
    assert labels[2:6] == ["beginner (very weak)", "novice (weak)", "amateur (modest)", "easy (fair)"]
    screen = Screen(page).kick_off("novice", "A person", turns=1).settle()
    assert "novice" in screen.text("body")
