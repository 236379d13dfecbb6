"""A slip costs nothing, no press is dropped, the page says what is going on, and the set-up keeps its choices."""

from soccero_agents.web import table as sandglass
from soccero_agents.web.lobby import Lobby
from soccero_gym import Rules
from tests.agents.web.screen import PHONE, Screen
from tests.gym.render.matches import KICK, ONE, TWO, at, position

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
    page.click("#undo")
    assert (screen.settle().square_of(0, 9), screen.text("#heading")) == (at(9, 12), "3 points: pick a player")
    screen.key("4", "Enter", "1", "u")
    assert "once dice have been rolled" in screen.text("#refusal")
    assert screen.download().moves == (TWO, 520, ONE)


def test_on_a_phone_a_tap_shows_a_pass_and_the_next_plays_it(starting_from):
    screen = starting_from(position(BASIC, {9: (9, 12), 10: (9, 15)}, {}, (9, 12), [3, 1]), screen=PHONE, name="Ann")
    screen.press("Roll one die").press("Pass").tap(6, 12)
    assert screen.text("#question") == "Into space?"
    assert screen.tap(9, 15).text("#question") == "To Ann's 10?"
    assert all(map(screen.in_view, ("#pitch", "#caption", "#dice", "#confirm")))
    assert screen.text("#whose") == "Ann to move"
    assert screen.tap(9, 15).text("#caption") == "Ann's 9 plays it to Ann's 10"


def test_the_match_outlives_back_and_reload_and_its_clock_waits_for_the_help(served, visit, monkeypatch):
    now, lobby = [0.0], Lobby(sandglass=True)
    monkeypatch.setattr(sandglass, "monotonic", lambda: now[0])
    page = visit(served(lobby))
    screen = Screen(page).kick_off().settle()
    address = page.url
    page.go_back()
    page.click("#resume")
    page.wait_for_url(address)
    page.go_back()
    page.reload()
    page.click("#resume")
    page.wait_for_url(address)
    screen.settle()
    now[0] += 10
    with page.expect_response("**/hold"):
        page.click("#help")
    assert "bend die" in screen.text("#guide")
    now[0] += 100
    with page.expect_response("**/advance") as turned:
        page.keyboard.press("Escape")
    assert (turned.value.json()["secondsLeft"], screen.settle().download().moves) == (20, ())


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
    assert "stand back from the ball. Click a lit square. It is your last free move" in screen.text("#advice")


def test_a_tied_tackle_and_a_shoot_out_are_told_by_name(starting_from):
    kicks = [3, 3, 3, 4] * 3
    game = position(Rules.basic(shootout=True), {9: (9, 12)}, {9: (9, 14)}, (9, 14), [2, 4, 4, *kicks], half=2, turn=44)
    screen = starting_from(game, name="Ann", away="easy").press("Roll one die").click(9, 12)
    screen.page.mouse.move(*screen.place_of(f'[data-square="{at(9, 14)}"]'))
    assert screen.text("#pointed") == "Tackle easy's 9: wins the ball 42%"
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
    assert screen.text("#pointed") == "Take the ball (14, 7)"
    screen.key("Shift+ArrowRight", "ArrowRight", "Enter")
    assert screen.square_of(0, 9) == at(14, 12)
