"""`rollout` and `expectation`, against chances that are known and against each other."""

import numpy as np
import pytest

from soccero_agents.core import END, expectation, policy_of, rollout
from soccero_gym import Games, InputError
from soccero_gym.academy import Scenario
from tests.pitch import BASIC, DONE, ONE, TWO, setup

MEDIUM = policy_of("medium", BASIC)


def never(games):
    raise AssertionError("the policy was asked")


def points(ends):
    return ends.games.states["points"]


def everywhere(ends):
    return np.ones(len(ends.roots), bool)


def attack():
    return Games([setup(BASIC, {1: (7, 17), 2: (11, 19)}, {1: (8, 21), 2: (12, 22)}, 1).clone(seed=0)])


def test_an_expectation_is_exact_and_has_the_shape_of_its_values():
    games = Games.new(BASIC, 2, seed=0)
    found = expectation(
        games, never, lambda ends: np.column_stack([points(ends), points(ends) == 6]), first=[ONE, TWO], stop=everywhere
    )
    assert found == pytest.approx(np.array([[3.5, 1 / 6], [7, 5 / 36]]))


def test_rollouts_agree_with_the_expectation_and_so_do_its_lots():
    games = attack()

    def goals(ends):
        return ends.games.score[:, 0]

    exact = expectation(games, MEDIUM, goals, turns=3)[0]
    assert 0.1 < exact < 0.9
    assert rollout(games, MEDIUM, trials=4000, turns=3).score[:, 0].mean() == pytest.approx(exact, abs=0.025)
    drawn = [expectation(games, MEDIUM, goals, turns=3, least=1 / 48, seed=seed)[0] for seed in range(40)]
    assert np.mean(drawn) == pytest.approx(exact, abs=0.025) and len(set(drawn)) > 1
    assert expectation(games, MEDIUM, everywhere, turns=3, least=1 / 48) == pytest.approx([1])


def test_copies_of_a_match_meet_the_same_dice_in_a_trial():
    games = Games.new(BASIC, 1, seed=0)[[0, 0]]
    before = games.states.tobytes()
    ends = rollout(games, never, first=[ONE, TWO], trials=30, turns=0)
    firsts = np.array([game.last_dice[0] for game in ends]).reshape(2, 30)
    assert np.array_equal(*firsts) and len(set(firsts[0])) == 6 and games.states.tobytes() == before
    later = rollout(games, never, first=[ONE, TWO], trials=np.arange(20, 30), turns=0)
    assert [game.last_dice[0] for game in later[:10]] == firsts[0, 20:].tolist()


def test_a_rollout_stops_after_its_turns_or_where_it_is_told():
    games, counted = Games.new(BASIC, 5, seed=0), np.zeros(5, int)

    def count(copies, rows):
        counted[rows] += copies.happened("turn_end")[rows]

    rollout(games, MEDIUM, turns=4, watch=count)
    assert counted.tolist() == [4] * 5
    assert (rollout(games, MEDIUM, turns=None, stop=lambda each: each.to_move == 1).to_move == 1).all()
    assert rollout(games, MEDIUM, turns=None).over.all()


def test_a_rollout_plays_plans_and_punishes_offences():
    games = attack()[[0, 0, 0]]
    ends = rollout(games, never, first=[[TWO, DONE], [Games.SANDGLASS, END], [0, END]], turns=0)
    assert ends.happened("timeout").tolist() == [False, True, True] and ends.to_move.tolist() == [1, 1, 1]


def test_finished_matches_and_none():
    games = rollout(Games([Scenario.load("empty_goal").game(0)]), policy_of("hard", "basic", greedy=False), turns=0)
    games.play_out("hard", "hard")
    assert expectation(games, never, lambda ends: ends.games.result).tolist() == games.result.tolist()
    assert rollout(games, never, trials=2).over.all()
    assert len(rollout(games[:0], never, first=[], trials=2)) == len(expectation(games[:0], never, points)) == 0


def test_a_policy_draws_anew_at_each_decision():
    """Between two rolls the dice to come stay the same, and a draw that followed them would pick alike each time."""
    streams = []

    class Watcher:
        observation = "games"

        def act(self, games, masks, rng):
            streams.append(int(games.states["stream"][0]))
            return MEDIUM(games)[:, 0]

    ends = rollout(attack(), policy_of(Watcher(), BASIC), turns=6)
    assert len({*streams, int(ends.states["stream"][0])}) == len(streams) + 1 > 12


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda games: rollout(games, MEDIUM, first=[ONE]), "first must hold"),
        (lambda games: rollout(games, MEDIUM, trials=0), "trials"),
        (lambda games: rollout(games, MEDIUM, trials=2**21), "too many"),
        (lambda games: rollout(games, lambda each: np.zeros(2)), "a policy's answer"),
        (lambda games: expectation(games, MEDIUM, points, first=[[ONE, DONE]] * 2), "only the last action"),
        (lambda games: expectation(games, MEDIUM, lambda ends: 1.0), "a row for each"),
        (lambda games: expectation(games, MEDIUM, points, least=2), "least"),
    ],
)
def test_bad_arguments_are_named(call, words):
    with pytest.raises(InputError, match=words):
        call(Games.new(BASIC, 2, seed=0))
