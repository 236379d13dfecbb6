"""The notation, the position in words, and the rules in force."""

import itertools

import numpy as np
import pytest

from soccero_gym import Game, InputError, Rules, load_manager
from soccero_gym.text import describe, explain_rules, parse, spell, square_name

ALL_ON = Rules.extended(more_goals=True, referee="strict", goal_review=True, penalty_chart=True, shootout=True)
WIDE = Rules.extended(board={"pitch_width": 47, "formation": [(x + 15, y) for x, y in ALL_ON.board.home_formation]})
RULE_SETS = {"basic": Rules.basic(), "all on": ALL_ON, "no carrying": Rules.extended(carry_turns=0), "wide": WIDE}


def match(rules, seed):
    """Each position of a match between managers who are half `medium` and half random, with its action."""
    game, rng = Game(rules.replace(turns_per_half=20), seed=seed), np.random.default_rng(seed)
    medium, steps = load_manager("medium", game.rules), []
    while not game.over:
        action = rng.choice(game.legal_actions()) if rng.random() < 0.5 else medium.act([game], None, rng)[0]
        steps.append((game.clone(), int(action)))
        game.step(action)
    return steps


@pytest.fixture(scope="module", params=RULE_SETS)
def matches(request):
    return [match(RULE_SETS[request.param], seed) for seed in range(3)]


def test_parse_undoes_spell(matches):
    rng = np.random.default_rng(0)
    for steps in matches:
        for first, (game, _) in enumerate(steps):
            actions, before = [action for _, action in steps[first : first + rng.integers(1, 9)]], game.state()
            assert parse(game, spell(game, actions)) == actions, spell(game, actions)
            assert game.state() == before
        whole = [action for _, action in steps]
        assert parse(steps[0][0], spell(steps[0][0], whole)) == whole


def test_a_description_is_short_and_tells_positions_apart_but_not_the_dice_to_come(matches):
    games = [game for game, _ in matches[0]]
    texts = [describe(game) for game in games]
    assert max(map(len, texts)) <= 1500
    assert all(text.isascii() for text in texts)
    assert len(set(texts)) == len({repr(game.position() | game.memory()) for game in games})
    assert texts[::7] == [describe(game.clone(seed=99)) for game in games[::7]]


def named_squares(text):
    """The squares of a list such as `c8..c12 d4`, as a reader would work them out."""
    for part in text.split():
        (x, y), (last_x, last_y) = ((ord(end[0]) - 97, int(end[1:])) for end in (part.split("..") * 2)[:2])
        for step in range(max(abs(last_x - x), abs(last_y - y)) + 1):
            yield f"{chr(97 + x + step * np.sign(last_x - x))}{y + step * np.sign(last_y - y)}"


def test_the_listed_choices_are_just_the_legal_ones():
    for game, _ in match(ALL_ON, 0):
        line = next(line for line in describe(game).splitlines() if line.startswith("You may write: "))
        options = line.removeprefix("You may write: ").split("; ")
        words = [named_squares(each.partition("one of ")[2]) if "one of" in each else [each] for each in options]
        assert sorted(parse(game, word)[0] for word in itertools.chain(*words)) == game.legal_actions()


def running():
    """Home has four points on one die. Its holder is on j13, and an opponent on j16."""
    board = Rules.basic().board
    game = Game("basic", dice=[4]).position()
    game["players"][1][10] = board.square(9, 16)
    return Game.from_position("basic", game | {"restart": None, "phase": "select", "points": 4, "roll": "one_die"}, 0)


def test_squares_have_one_name_for_both_sides():
    home, away = (
        Game.from_position("basic", running().position() | {"to_move": side, "roll": "one_die"}) for side in (0, 1)
    )
    assert square_name(home.rules.board, 256) == "j13"
    assert (spell(home, [256]), spell(away, [512 - 313])) == ("j13", "j16")


@pytest.mark.parametrize(
    "text",
    [
        "h11-h13, d9-d10, done",
        "H11 - H13,D9-D10 , Done.",
        "```\nh11-h13, d9-d10, done\n```",
        "`h11->h13; d9 \u2192 d10; end turn`",
        "h11 to h13 then d9 to d10 and done!",
        "1. h11\u2013h13\n2. d9\u2013d10\n3. done",
        "h 11-h 13, d9d10, done",
        "I could kick, or shoot at j26.\n\n**Move:** h11-h13,\nd9-d10, done\nGood luck!",
        "<think>Move: kick</think>Sure:\n```text\nMove: h11-h13, d9-d10, done\n```",
    ],
)
def test_it_reads_what_people_write(text):
    assert spell(running(), parse(running(), text)) == "h11-h13, d9-d10, done"


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("h11-h12-g13", "h11-h12, h12-g13"),
        ("h11-h13, d9-d11, done", "h11-h13, d9-d11"),
        ("Pass j13-j16", "kick to j16"),
    ],
)
def test_a_longer_way_to_say_it_means_the_same(text, meant):
    assert spell(running(), parse(running(), text, one_answer=True)) == meant


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "names no move. You may write: FROM-TO"),
        ("h11-h13 or d9-d10", "cannot read 'or'"),
        ("Move: kick\nMove: done", "two different moves"),
        ("```kick``` or ```done```", "two different moves"),
        ("h11-h18", "cannot run to h18 with 4 points left.*destination, one of"),
        ("c3-c4", "no player on c3"),
        ("z3-z4", "off the board, which runs from a0 to s26"),
        ("h11, h13-h14", "h11 has no destination"),
        ("to j16", "say who goes"),
        ("throw to j16", "`throw` is not allowed"),
        ("pass h11-h13", "end your answer before `h13`"),
        ("shoot", "`shoot` is not allowed now"),
        ("done, two", "the turn is over"),
        ("done " * 50_000, "at most 200,000"),
        (None, "text"),
    ],
    ids=range(15),
)
def test_an_error_says_how_to_put_it_right(text, words):
    with pytest.raises(InputError, match=words):
        parse(running(), text, one_answer=True)


def test_one_answer_ends_at_the_roll():
    with pytest.raises(InputError, match="dice are rolled"):
        parse(Game("basic", seed=0), "two, to j20", one_answer=True)


def test_the_rules_are_short_and_only_those_in_force():
    basic, all_on = explain_rules("basic").lower(), explain_rules(ALL_ON).lower()
    assert len(all_on) < 5000
    for word in ("header", "in the air", "foul", "yellow", "penalty", "free move", "referee", "shoot-out", "`hands`"):
        assert (word in basic, word in all_on) == (False, True), word
    assert "offside" not in explain_rules(Rules.basic(offside=False)).lower()
    assert "7 turns in a row" in explain_rules(Rules.basic(possession_turns=7))
