import copy
import pickle

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from soccero_gym import Game, Games, IllegalActionError, InputError, Rules

SHORT = Rules.extended(turns_per_half=4)


def random_actions(games, rng):
    return (rng.random((len(games), games.rules.board.actions)) * games.action_masks()).argmax(axis=1)


def under_way(n=6, steps=25):
    games, rng = Games.new(SHORT, n, seed=3), np.random.default_rng(0)
    for _ in range(steps):
        games.step(random_actions(games, rng))
    return games


def states(games):
    return [game.state() for game in games]


def first_legal(observation, mask):
    return int(mask.argmax())


def test_each_match_plays_as_a_game_of_its_own_and_stays_over():
    games, singles = Games.new(SHORT, 5, seed=7), [Game(SHORT, seed=7 + row) for row in range(5)]
    rng = np.random.default_rng(0)
    while not games.over.all():
        actions = np.where(games.over, -99, random_actions(games, rng))
        games.step(actions)
        for game, action in zip(singles, actions, strict=True):
            if not game.over:
                game.step(action)
        assert games.to_move.tolist() == [-1 if game.over else game.to_move for game in singles]
        assert games.happened("turn_end").tolist() == ["turn_end" in game.last_events for game in singles]
        assert (games.action_masks() == [game.action_mask() for game in singles]).all()
    assert states(games) == states(singles)
    assert games.score.tolist() == [list(game.score) for game in singles]
    assert games.result.tolist() == [{0: 1, 1: -1, None: 0}[game.winner] for game in singles]


def test_rows_are_copied_out_and_in():
    games = under_way()
    before = states(games)
    assert games[-1].state() == before[5]
    assert states(games[[2, 2, 0]]) == [before[2], before[2], before[0]]
    assert states(games[np.arange(6) % 2 == 1]) == states(games[1::2]) == before[1::2]
    assert len(games[[]]) == 0
    for other in (games[:], Games(games), Games(iter(games)), copy.copy(games), pickle.loads(pickle.dumps(games))):
        assert states(other) == before
        other.step(other.action_masks().argmax(axis=1))
    games[0].timeout()
    assert states(games) == before
    games[::-1] = games
    games[[0, 1]] = Game(SHORT, seed=1)
    assert states(games) == [Game(SHORT, seed=1).state()] * 2 + before[3::-1]


def test_the_referee_punishes_as_in_a_game():
    games = under_way(4)
    singles, masks = list(games), games.action_masks()
    illegal = games.step_or_punish([masks[3].argmin(), Games.SANDGLASS, masks[0].argmax()], rows=[3, 1, 0])
    singles[3].infringe(masks[3].argmin())
    singles[1].timeout()
    singles[0].step(masks[0].argmax())
    assert illegal.tolist() == [True, False, False]
    assert states(games) == states(singles)


def test_outcomes_are_those_of_each_game():
    games = under_way()
    games[[2]] = under_way(1, steps=300)
    before, actions = states(games), np.where(games.over, -99, games.action_masks().argmax(axis=1))
    children, parents, chances = games.outcomes(actions)
    assert states(games) == before
    assert np.bincount(parents, chances) == pytest.approx(1)
    assert children[parents == 2][0].position() == games[2].position()
    for row in np.flatnonzero(~games.over):
        expected = [(chance, child.position()) for chance, child in games[row].outcomes(actions[row])]
        assert [(chances[at], children[at].position()) for at in np.flatnonzero(parents == row)] == expected


def test_fresh_dice_differ_by_match_and_by_seed():
    games, streams = under_way(1)[[0] * 50], []
    for seed in (0, 1, 0):
        games.reseed(seed)
        streams.append(games.states["stream"].tolist())
    assert len(set(streams[0] + streams[1])) == 100
    assert streams[2] == streams[0]
    assert games[7].position() == under_way(1)[0].position()


def test_a_list_of_dice_is_not_silently_replaced():
    games = Games([Game(SHORT, seed=0), Game(SHORT, dice=[6, 6])])
    actions = games.action_masks().argmax(axis=1)
    assert len(games.outcomes(actions)[0]) > 2
    for held in (games, games[:], pickle.loads(pickle.dumps(games))):
        with pytest.raises(InputError, match=r"match 1 .* list of dice"):
            held.step(actions)
    games.reseed(0)
    games.step(actions)


def test_managers_play_on_for_some_turns_or_to_the_end():
    games = Games.new("basic", 4, seed=0)
    games.play_out("random", first_legal, turns=3)
    assert [game.position()["turn"] for game in games] == [3] * 4
    games = under_way()
    alone = games[[4]]
    games.play_out(first_legal, "random")
    alone.play_out(first_legal, "random")
    assert games.over.all()
    assert alone[0].state() == games[4].state()


def test_a_manager_who_fails_changes_no_match():
    games = under_way()
    before = states(games)
    with pytest.raises(IllegalActionError, match=r"away's action \d+ in match \d is not legal"):
        games.play_out("random", lambda observation, mask: int(mask.argmin()))
    assert states(games) == before


def test_a_manager_is_not_shown_the_dice_to_come():
    games, seen = Games.new(SHORT, 3, seed=0), set()
    real = {game.state()["dice"] for game in games}

    class Spy:
        observation = "game"

        def act(self, copies, masks, rng):
            seen.update(game.state()["dice"] for game in copies)
            return masks.argmax(axis=1)

    games.play_out(Spy(), Spy(), turns=1)
    assert len(seen) > 3
    assert not seen & real


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda games: Games([games[0], Game(Rules.basic())]), "one set of rules"),
        (lambda games: Games([]), "at least one"),
        (lambda games: Games([games[0], 3]), "item 1"),
        (lambda games: Games.new(SHORT, 2.0), "whole number"),
        (lambda games: Games.wrap(SHORT, games.states[::2]), "contiguous"),
        (lambda games: games[6], "row 6 is out of range"),
        (lambda games: games[[0, -7]], "row -7 is out of range"),
        (lambda games: games[[0.0]], "whole numbers"),
        (lambda games: games[1.5:], "slice of rows takes whole numbers"),
        (lambda games: games[::0], "step other than 0"),
        (lambda games: games[[True, False]], "6 booleans"),
        (lambda games: games.__setitem__([0, 1], games[:3]), "2 rows cannot take 3"),
        (lambda games: games.__setitem__(0, Game(Rules.basic())), "rules"),
        (lambda games: games.step([0] * 5), "6 whole numbers"),
        (lambda games: games.step(np.full(6, np.nan)), "float64"),
        (lambda games: games.step([0, [1, 2]]), "6 whole numbers"),
        (lambda games: games.step(games.action_masks().argmin(axis=1)), "in match 0 is not legal"),
        (lambda games: games.outcomes(games.action_masks().argmin(axis=1)), "in match 0 is not legal"),
        (lambda games: games.step([0, 0], rows=[1, 1]), "row 1 is given more than once"),
        (lambda games: games.step_or_punish(np.full(6, 2**64 - 1, np.uint64)), "not from 0 to"),
        (lambda games: games.observations("pixels"), "unknown observation"),
        (lambda games: games.observations(sides=2), "0 for home"),
        (lambda games: games.happened("gaol"), "did you mean 'goal'"),
        (lambda games: games.reseed(-1), "seed"),
        (lambda games: games.play_out("random", "random", turns=-1), "turns"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(call, cause):
    games = under_way()
    before = games.states.tobytes()
    with pytest.raises(InputError, match=cause):
        call(games)
    assert games.states.tobytes() == before


NUMBERS = st.one_of(st.integers(-8, 8), st.integers(-2, 600), st.integers(-(2**70), 2**70), st.floats())


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(st.integers(-8, 8) | NUMBERS, NUMBERS), max_size=3))
def test_any_numbers_are_played_as_a_game_would_or_change_nothing(moves):
    games = under_way(steps=3)
    singles = list(games)
    try:
        games.step_or_punish([action for _, action in moves], [row for row, _ in moves])
    except InputError:
        moves = []
    for row, action in moves:
        if action == Games.SANDGLASS:
            singles[row].timeout()
        else:
            (singles[row].step if action in singles[row].legal_actions() else singles[row].infringe)(action)
    assert states(games) == states(singles)


BOUNDS = st.none() | NUMBERS


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.lists(st.integers(-8, 8) | NUMBERS, max_size=3) | st.builds(slice, BOUNDS, BOUNDS, BOUNDS))
def test_any_rows_are_copied_as_from_a_list_or_are_refused(rows):
    games = under_way(steps=3)
    before = states(games)
    try:
        expected = before[rows] if isinstance(rows, slice) else [before[row] for row in rows]
    except (IndexError, TypeError, ValueError):
        for call in (games.__getitem__, lambda rows: games.__setitem__(rows, games[0])):
            with pytest.raises(InputError, match="row"):
                call(rows)
    else:
        assert states(games[rows]) == expected
    assert states(games) == before


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.integers(0, 5), NUMBERS)
def test_any_action_that_is_not_legal_has_no_outcomes_and_stops_the_whole_step(row, action):
    games = under_way(steps=3)
    assume(isinstance(action, float) or action not in games[row].legal_actions())
    before = games.states.tobytes()
    actions = games.action_masks().argmax(axis=1).tolist()
    actions[row] = action
    for call in (games.step, games.outcomes):
        with pytest.raises(InputError, match="action"):
            call(actions)
    assert games.states.tobytes() == before


def test_the_rules_of_matches_cannot_be_set():
    for matches in (Games.new("basic", 1), Game("basic")):
        with pytest.raises(AttributeError, match="rules"):
            matches.rules = Rules.extended()


def test_dice_dealt_by_zero_are_dice():
    games = Games.new("five_a_side", 2, seed=0)
    games.deal(0, 0)
    games = Games(list(games))
    games.play_out("random", "random", turns=1)
    assert games.happened("turn_end").all()


@pytest.mark.parametrize("other", ["five_a_side", Rules(board={"goal_width": 3})])
def test_another_boards_states_are_refused(other):
    games = Games([Game.from_state(Game(other).state())])
    with pytest.raises(InputError, match="another board"):
        Games.wrap("basic", games.states)
    with pytest.raises(InputError, match="another board"):
        Game.wrap("basic", bytearray(games.states.tobytes()))
    assert Games.wrap("extended", Games.new("basic", 1).states).rules == Rules.extended()
