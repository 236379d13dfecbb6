"""A slip costs nothing, no press is dropped, the page says what is going on, and the set-up keeps its choices."""

import pytest

from soccero_agents.web import table as sandglass
from soccero_agents.web.lobby import Lobby
from soccero_gym import Rules
from tests.agents.web.screen import PHONE, Screen
from tests.gym.render.matches import DONE, KICK, ONE, SHOOT, TWO, at, position

BASIC, EXTENDED = Rules.basic(), Rules.extended()


def test_a_second_roll_is_harmless_and_moves_are_undone_until_dice_fall(starting_from):
    screen = starting_from(position(BASIC, {9: (9, 12)}, {9: (9, 20)}, (9, 20), [2, 1, 4, 4]))
    page = screen.page
    page.focus("[data-name=TWO]")
    where = screen.place_of("[data-name=TWO]")
    screen.key("Enter", "Enter", "1", "2")
    page.mouse.click(*where)
    assert screen.settle().download().moves == (TWO,)
    screen.key("4")
    assert screen.text("#question") == "End the turn, and drop 3 points?"
    screen.key("Escape")
    screen.click(9, 12).click(9, 13).click(9, 13).click(9, 15)
    assert screen.text("#whose") == "Away to move"
    screen.key("u")
    screen.use("#undo")
    assert (screen.settle().square_of(0, 9), screen.text("#heading")) == (at(9, 12), "3 points: pick a player")
    screen.key("4", "Enter", "1", "u")
    assert "once dice have been rolled" in screen.text("#refusal")
    assert screen.download().moves == (TWO, 520, ONE)


def test_on_a_phone_a_tap_shows_a_pass_and_the_next_plays_it(starting_from):
    screen = starting_from(position(BASIC, {9: (9, 12), 10: (9, 15)}, {}, (9, 12), [3, 1]), screen=PHONE, name="Ann")
    screen.press("Roll one die").press("Pass").tap(6, 12)
    assert screen.text("#question").startswith("Into space")
    assert screen.tap(9, 15).text("#question") == "To Ann's 10?"
    assert all(map(screen.in_view, ("#pitch", "#caption", "#dice", "#confirm")))
    assert screen.text("#whose") == "Ann to move"
    assert screen.tap(9, 15).text("#caption") == "Ann's 9 plays it to Ann's 10"


def test_a_double_click_does_not_answer_its_own_question(starting_from):
    screen = starting_from(position(BASIC, {9: (9, 12)}, {}, (9, 12), [3, 2])).press("Roll one die")
    page = screen.page
    page.mouse.dblclick(*screen.place_of("[data-name=DONE]"))
    assert screen.settle().page.is_visible("#question")
    screen.use("#cancel").key("4", "4")
    assert screen.download().moves == (ONE,)
    screen.key("Escape", "n").twice(lambda: page.keyboard.press("4")).key("Enter")  # the cursor is on a player
    assert screen.download().moves == (ONE, DONE)


def test_a_double_tap_does_one_thing_wherever_the_buttons_change(starting_from):
    game = position(EXTENDED, {9: (8, 22)}, {}, (8, 22), [2, 3, 1, 5], turn=3)
    for action in (SHOOT, at(8, 26), 512 - at(1, 25), at(3, 9)):
        game.step(action)
    screen = starting_from(game, screen=PHONE).key("c").tap(11, 11).tap(4, 22).coached()
    assert "10 free moves are left" in screen.text("#warning")
    assert all(map(screen.in_view, ("#pitch", "#warning", "#confirm", "#cancel", "#coach-switch")))
    assert screen.double_tap("#confirm").text("#heading") == "Corner to home: 9 free moves left"
    screen.key("b").double_tap("[data-name=return]")
    assert screen.text("#heading") == "Corner to home: 9 free moves left"
    assert len(screen.coached().double_tap("#follow").download()) in (3, 4)  # Ready, or a player and his square
    screen.key("u", "c").double_tap("[data-name=DONE]")
    assert (screen.text("#whose"), screen.page.is_visible("#question")) == ("Away to move", False)


@pytest.mark.parametrize(
    ("target", "question"), [((12, 12), "Straight to away 9"), ((6, 12), "Into space"), ((9, 15), None)]
)
def test_a_pass_that_lets_go_of_the_ball_asks_first(starting_from, target, question):
    game = position(BASIC, {9: (9, 12), 10: (9, 15)}, {9: (12, 12)}, (9, 12), [3, 1])
    screen = starting_from(game).key("1", "3").click(*target)
    if question:
        assert screen.click(*target).text("#question").startswith(question)
        assert screen.use("#cancel").download().moves == (ONE, KICK)
        screen.click(*target).key("Enter")
    assert screen.download().moves == (ONE, KICK, at(*target))


def test_on_a_phone_with_the_coach_on_the_holder_is_told_to_leave_the_ball(starting_from):
    game = position(BASIC, {9: (9, 12)}, {}, (9, 12), [3], carry_count=1)
    screen = starting_from(game, screen=PHONE).key("1", "c").tap(9, 12).coached()
    assert "has to leave it behind" in screen.text("#warning")
    assert all(map(screen.in_view, ("#pitch", "#warning", "#buttons", "#coach-switch", "#follow", "#plan-text")))
    assert screen.tap(9, 14).tap(9, 14).text("#question").startswith("He leaves the ball behind")


def test_every_match_keeps_its_address_and_its_clock_waits(served, visit, monkeypatch):
    now, lobby = [0.0], Lobby(sandglass=True)
    monkeypatch.setattr(sandglass, "monotonic", lambda: now[0])
    page = visit(served(lobby))
    screen = Screen(page).kick_off(rules="five_a_side").settle().key("c")
    first = page.url
    with page.expect_response("**/hold"):
        screen.use("#new")
    page.keyboard.press("Enter")
    page.wait_for_selector("#setup", state="hidden")
    assert (page.url, len(lobby.unfinished())) == (first, 1)
    screen.use("#new").kick_off(rules="five_a_side", turns=7).coached()
    second, live = page.url, lobby.find(page.url.partition("#")[2])
    now[0] += 10
    with page.expect_response(f"**/{second.partition('#')[2]}/hold"):
        page.evaluate("history.back()")
    page.locator("#clock", has_text="of 30").or_(page.locator("#clock", has_text="of 45")).wait_for()
    assert screen.coached().text("#new") == "Matches (2)"
    with page.expect_response("**/hold"):
        page.evaluate("history.back()")
    now[0] += 100
    page.reload()
    screen.use("#resume").page.wait_for_url(first)
    screen.use("#new").use("#matches a:has-text('turn 1 of 7')").page.wait_for_url(second)
    page.locator("#seconds", has_text="s").wait_for()
    assert (live.status()["secondsLeft"], screen.coached().download().moves) == (20, ())
    with page.expect_response("**/hold"):
        screen.use("#help")


def test_no_prompt_stays_up_through_a_shoot_out(starting_from):
    game = position(Rules.basic(shootout=True), {9: (9, 12)}, {}, (9, 12), [2, *[3, 3, 3, 4] * 3], half=2, turn=44)
    screen = starting_from(game).key("1", "4")
    screen.page.select_option("#speed", label="Slow")
    screen.page.click("#confirm")
    screen.page.locator("#heading", has_text="Shoot-out").wait_for()
    assert (screen.text("#advice"), screen.text("#buttons"), screen.page.is_visible("#question")) == ("", "", False)


def test_hints_give_the_odds_of_the_rules(starting_from):
    screen = starting_from(position(BASIC, {9: (5, 18)}, {}, (5, 18), [6, 5, 1]))
    assert screen.text("[data-name=SHOOT] small") == "scores 21%"  # 15 rolls in 36 reach, and half of them may bend
    assert screen.press("Shoot").text("#advice").startswith("The bend die keeps it straight")


def test_a_restart_says_whose_why_and_how_many_moves_are_left(starting_from):
    game = position(EXTENDED, {9: (8, 22)}, {1: (2, 24)}, (8, 22), [2, 3, 1, 5], turn=3)
    screen = starting_from(game, name="Ann").press("Shoot").click(8, 26)
    assert screen.text("#heading") == "Corner to Ann: choose their flag"
    screen.click(1, 25).click(3, 9).click(11, 11).click(4, 22)
    assert screen.text("#heading") == "Corner to Ann: 9 free moves left"
    assert screen.text("#caption") == "Corner to Ann: the keeper tips it wide"
    assert screen.press("Ready").text("#heading") == "Corner to Ann: place away 1"
    assert "stand back from the ball. It is your last free move" in screen.text("#warning")


def test_a_tied_tackle_and_a_shoot_out_are_told_by_name(starting_from):
    kicks = [3, 3, 3, 4] * 3
    game = position(Rules.basic(shootout=True), {9: (9, 12)}, {9: (9, 14)}, (9, 14), [2, 4, 4, *kicks], half=2, turn=44)
    screen = starting_from(game, name="Ann", away="easy").press("Roll one die").click(9, 12)
    screen.page.mouse.move(*screen.place_of(f'[data-square="{at(9, 14)}"]'))
    assert screen.text("#pointed") == "Tackle easy's 9: wins the ball 42% (j14)"
    told = screen.click(9, 14).page.locator("#remarks span").all_text_contents()[::-1]
    assert told[0] == "easy's 9 holds off Ann's 9, 4 against 4; a tie goes to the holder"
    assert told[1].endswith("scores unless they make 2, 7 or 12")
    assert told[7] == "easy misses kick 3: the dice make 7, and it is 3-0 on penalties"
    assert screen.text("#heading") == "Ann wins 3-0 on penalties, after a 0-0 draw"


def test_the_set_up_keeps_and_explains_its_choices_and_offers_what_works(served, visit):
    page = visit(served(Lobby()))
    for _ in range(3):
        page.keyboard.press("Escape")
    page.fill("#turns", "7")
    page.fill("#home-name", "Ann")
    page.select_option("#away", "staller")
    assert "keeps the ball" in page.text_content("#away-note")
    page.click("#setup summary")
    page.select_option("#referee", "home_leaning")
    assert "Favours the home side" in page.text_content("#referee-note")
    page.select_option("#away", "champion")
    page.select_option("#rules", "five_a_side")
    assert page.locator("#away [value=champion]").count() == 0
    assert page.text_content("#away-note") == "champion cannot play on this board."
    page.select_option("#rules", "extended")
    page.reload()
    kept = [page.input_value(f"#{field}") for field in ("turns", "home-name", "away", "rules", "referee")]
    assert kept == ["7", "Ann", "champion", "extended", "home_leaning"]


def test_quick_presses_all_count_wherever_the_mouse_has_been(starting_from):
    screen = starting_from(position(BASIC, {9: (9, 12), 10: (9, 18)}, {}, (9, 12), [6, 1, 6]), speed="Normal")
    page = screen.page
    page.focus("#speed")
    for key in ("1", "3", "n", "Enter", "1"):  # typed ahead of the dice and the ball
        page.keyboard.press(key)
    assert screen.settle().download().moves == (ONE, KICK, at(9, 18), ONE)
    assert page.input_value("#speed") == "1"
    page.mouse.click(*screen.place_of(f'[data-square="{at(3, 17)}"]'))
    page.mouse.click(*screen.place_of(f'[data-square="{at(3, 12)}"]'), click_count=2)
    assert screen.settle().square_of(1, 8) == at(3, 12)


def test_the_keys_reach_a_far_square_in_a_few_presses(starting_from):
    screen = starting_from(position(BASIC, {9: (9, 12)}, {}, (14, 7), [6, 6]))
    screen.key("2").click(9, 12).key("n")
    assert screen.text("#pointed") == "Take the ball (o7)"
    screen.key("Shift+ArrowRight", "ArrowRight", "Enter")
    assert screen.square_of(0, 9) == at(14, 12)
