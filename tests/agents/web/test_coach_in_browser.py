from soccero_agents.web.lobby import Lobby
from soccero_agents.web.shelf import MAX_REPLAY_BYTES
from soccero_gym import Game, Rules
from soccero_gym.replay import Replay
from tests.agents.web.screen import PHONE, Screen
from tests.gym.render.matches import position, random_moves


def test_the_coach_explains_plays_its_step_and_says_what_was_better(starting_from):
    game = position(Rules.basic(), {9: (9, 20)}, {}, (9, 23), [3], half=2, turn=42)
    screen = starting_from(game, screen=PHONE, name="Ann").key("1", "c")
    page = screen.page
    page.wait_for_selector("#coach[aria-busy=false]", timeout=180_000)
    assert screen.text("#plan-text").startswith("Best: Ann's")
    assert "Ann" in screen.text("#verdict")
    chances = [each.partition("% ")[2] for each in page.locator("#chances li").all_text_contents()[1:]]
    assert chances == ["Score", "Concede", "Lose the ball"]
    assert all(map(screen.in_view, ("#pitch", "#caption", "#buttons", "#plan-text", "#follow")))
    best, others = page.inner_html("#advice-layer"), page.locator("#alternatives button").all_text_contents()
    assert page.locator("#advice-layer .number").first.text_content() == "1"
    assert len({screen.text("#plan-text"), *others}) == 3
    assert screen.key("o").text("#plan-text") == others[0]
    assert page.inner_html("#advice-layer") != best
    screen.key("o", "o")
    advice = page.evaluate("fetch(`/matches/${location.hash.slice(1)}/advice`).then((answer) => answer.json())")
    screen.pause().touch(*screen.place_of("#follow"))
    assert screen.settle().download().moves[1:] == tuple(step["action"] for step in advice["plans"][0]["steps"][:2])

    screen.key("u", "c", "4", "Enter", "b")
    assert "it cost" in screen.text("#heading")
    assert "Ann's 9" in screen.text("#better-plan")
    assert screen.text("#why").startswith("Why: It ")
    assert all(map(screen.in_view, ("#pitch", "#better-plan", "#why", "#prospects", "[data-name=return]")))
    assert page.locator("#advice-layer .better .number").count() >= 1
    assert screen.key("Escape").text("#whose") == "Away to move"


def test_played_is_only_what_was_played(starting_from):
    screen = starting_from(position(Rules.basic(), {9: (5, 15)}, {}, (5, 15), [1, 2, 1, 6]))
    screen.press("Shoot").key("b")
    assert screen.text("#played-plan code") == "shoot"
    screen.key("Escape").click(5, 18).use("#confirm").key("b")
    assert "with a 3, number 9 plays it 3 squares forward" in screen.text("#played-plan")
    assert screen.text("#played-plan code") == "shoot; to f18"
    screen.key("Escape", "1").click(3, 17).click(3, 18).key("b")  # five points are left
    assert screen.text("#played-plan code").endswith("d17-d18")
    assert screen.page.locator(".played .number").count() == 1


def test_a_replay_is_opened_analysed_and_played_on_from(served, visit, tmp_path):
    name, start = "<img src=x onerror=f()>", Game(Rules.basic(turns_per_half=2), 1)
    replay = Replay.from_moves(start, random_moves(start), (name, "program=touch started"))
    (path := tmp_path / "match.json").write_bytes(b" " * (MAX_REPLAY_BYTES + 1))
    page = visit(served(Lobby()), **PHONE)
    page.set_input_files("#file", path)
    page.locator("#study-error", has_text="the limit is 1,000,000").wait_for()
    page.keyboard.press("Escape")
    path.write_bytes(bytes(replay))
    page.set_input_files("#file", path)
    page.wait_for_url("**/analysis.html*", timeout=180_000)
    for key in ("Home", "ArrowRight", "ArrowRight"):
        page.keyboard.press(key)
    page.wait_for_url(lambda url: url.endswith("#move=3"))
    report = page.url
    page.get_by_role("link", name="Watch").click()
    page.locator("#counter", has_text="Move 2 ").wait_for()
    page.get_by_role("link", name="Analysis").click()
    page.wait_for_url(report)
    page.get_by_role("link", name="Play on as program=").click()
    page.get_by_role("button", name="Cancel").click()
    page.wait_for_url(report)
    page.reload()
    assert page.inner_text("#verdict").startswith("Move 3")
    page.get_by_role("link", name="Play on as program=").click()
    page.locator("#setup-note", has_text=name).wait_for()
    assert (page.input_value("#home"), page.input_value("#away"), page.is_visible("#rules")) == ("easy", "", False)
    page.select_option("#home", "A person")
    page.select_option("#speed", label="Instant")
    page.click("#kick-off")
    screen = Screen(page).settle()
    assert screen.download().game(0).position() == replay.game(2).position()
    assert page.locator("img").count() == 0

    while screen.text("#whose") != "Full time":
        screen.key("1").key(*("4", "Enter") if page.is_visible("[data-name=DONE]") else ("n", "Enter"))
        screen.key(*["Enter"] * page.is_visible("#question"))
    address = page.url
    page.get_by_role("button", name="Analyse the match").click()
    page.get_by_role("link", name="Back to the game").click(timeout=180_000)
    assert page.url == address
    page.goto(report)
    assert screen.text("#team-0 strong") == name
    page.goto(report.replace("/replays/", "/replays/0"))  # as after a restart
    assert "no longer on the server" in page.inner_text("p")
    page.get_by_role("link", name="Go to the game").click()
    page.wait_for_selector("#open-too")
