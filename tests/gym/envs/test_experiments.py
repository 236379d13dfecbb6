"""Several opponents and rule sets, one's own observation and reward, and a position to start from."""

import copy
import json

import gymnasium
import numpy as np
import pytest
from gymnasium.spaces import Box, Dict, Discrete, MultiBinary, MultiDiscrete, Text

from soccero_gym import Game, Games, IllegalActionError, InputError, Rules
from soccero_gym.envs.two_seats import TwoSeats
from soccero_gym.observations import COUNTS, SWITCHES, observation_space
from soccero_gym.observations.kinds import OBSERVATIONS
from tests.pitch import random_actions

ID = "Soccero/Basic-v0"
BOTH = [Rules.basic(turns_per_half=3), Rules.extended(turns_per_half=5)]
VECTOR_SPACE = observation_space(BOTH[0].board, "vector")


def make(count=6, **arguments):
    return gymnasium.make_vec(ID, count, **{"rules": BOTH[0], **arguments})


def steps_of(envs, count=60):
    rng = np.random.default_rng(0)
    envs.reset(seed=0)
    return [envs.step(random_actions(envs.action_masks(), rng)) for _ in range(count)]


def seat_steps(seats, count=60):
    rng = np.random.default_rng(0)
    return [(seats.observations(), *seats.step(random_actions(seats.action_masks(), rng))) for _ in range(count)]


def assert_same_steps(ours, theirs):
    for mine, other in zip(ours, theirs, strict=True):
        assert all(map(np.array_equal, mine[:4], other[:4]))


def lead(games, sides):
    return (games.score[:, 0] - games.score[:, 1]) * (1 - 2 * sides)


def scored(before, after, sides):
    return lead(after, sides) - lead(before, sides)


# Opponents


def test_each_match_draws_an_opponent_by_weight_and_that_one_plays():
    asked = {"never": 0, "often": 0}

    class Counted:
        def __init__(self, name):
            self.name = name

        def act(self, observations, masks, rng):
            asked[self.name] = max(asked[self.name], len(masks))
            return masks.argmax(axis=1)

    envs = make(2000, side="away", opponent={"random": 1, Counted("never"): 0, Counted("often"): 3})
    drawn = np.bincount(envs.reset(seed=0)[1]["opponent"])
    assert drawn / 2000 == pytest.approx([0.25, 0, 0.75], abs=0.03)
    assert asked == {"never": 0, "often": drawn[2]}


def test_a_match_in_a_mixture_plays_as_it_would_against_that_opponent_and_under_those_rules():
    def first_match(**arguments):
        env = gymnasium.make(ID, **arguments)
        info, over = env.reset(seed=seed)[1], False
        while not over:
            _, _, over, _, info = env.step(info["action_mask"].argmax())
        return env.unwrapped.game.state(), info["opponent"], info["rules"]

    opponents, seen = ["random", "easy"], set()
    for seed in range(12):  # noqa: B007 (first_match reads it)
        state, opponent, rules = first_match(rules=iter(BOTH), opponent=iter(opponents))
        assert state == first_match(rules=BOTH[rules], opponent=opponents[opponent])[0]
        seen.add((opponent, rules))
    assert len(seen) == 4


def test_opponents_that_no_match_faces_any_more_are_let_go():
    envs = make()
    for _ in range(20):
        envs.set_opponent([lambda observation, mask: mask.argmax(), "random"])
        envs.reset()
    assert len(envs._batch.opponents) <= 3


def test_two_seats_plays_the_opponent_s_side_in_the_matches_that_draw_one():
    seats = TwoSeats(BOTH, 16, seed=0, opponent=[None, "easy"], reward="shaped")
    rng, movers, paid, finished = np.random.default_rng(0), [set() for _ in range(16)], np.zeros(16), set()
    for _ in range(80):
        info = seats.info
        assert [game.rules for game in seats.games()] == [BOTH[index] for index in info["rules"]]
        step = seats.step(random_actions(seats.action_masks(), rng))
        paid += step.rewards * (1 - 2 * step.movers)
        for row in range(16):
            movers[row].add(step.movers[row])
            if step.terminated[row]:
                assert len(movers[row]) == (1 if info["opponent"][row] else 2)
                assert paid[row] * (1 - 2 * step.movers[row]) == pytest.approx(-np.diff(step.scores[row])[0], abs=1e-5)
                finished.add((info["opponent"][row], info["rules"][row]))
                movers[row], paid[row] = set(), 0
    assert len(finished) == 4


def test_two_seats_saves_its_draws():
    seats, twin = (TwoSeats(BOTH, 8, seed=seed, opponent=[None, "easy"]) for seed in (0, 9))
    seat_steps(seats, 10)
    saved = json.loads(json.dumps(seats.state()))
    for key, wrong in (("draws", None), ("draws", [[2, 0, 0]] * 8), ("dice", ["x"] * 8), ("paid", [0.0])):
        with pytest.raises(InputError, match=key):
            twin.restore({**saved, key: wrong})
    twin.restore(saved)
    assert_same_steps(seat_steps(seats), seat_steps(twin))
    assert set(TwoSeats(BOTH[0], 1).state()) == {"positions", "paid", "dice", "next_dice"}


def test_two_seats_is_unchanged_when_an_opponent_fails():
    answers = []
    seats = TwoSeats(BOTH[0], 4, seed=0, opponent=lambda observation, mask: answers[0] if answers else mask.argmax())
    answers.append(9999)
    with pytest.raises(IllegalActionError, match="opponent's action 9999"):
        for _ in range(20):
            before = seats.state()
            seats.step(seats.action_masks().argmax(axis=1))
    assert seats.state() == before


# Rule sets


@pytest.mark.parametrize("kind", OBSERVATIONS)
def test_observed_rules_follow_the_plain_observation(kind):
    envs, plain = (make(rules=BOTH, observation=kind, observe_rules=observed) for observed in (True, False))
    first, tails = plain.single_observation_space.shape[0], {}
    for (observations, *_, info), (expected, *_) in zip(steps_of(envs, 20), steps_of(plain, 20), strict=True):
        assert np.array_equal(observations[:, :first], expected)
        assert observations in envs.observation_space
        for index, tail in zip(info["rules"], observations[:, first:], strict=True):
            assert np.array_equal(tails.setdefault(index, tail.ravel()), tail.ravel())
    assert [tails[index][SWITCHES.index("air")] for index in (0, 1)] == [0, 1]
    turns = [tails[index][len(SWITCHES)] for index in (0, 1)]
    assert turns == pytest.approx([3 / 48, 5 / 50] if observations.dtype.kind == "f" else [3, 5])
    seats = TwoSeats(BOTH, 6, seed=0, observation=kind, observe_rules=True)
    assert np.array_equal(seats.observations()[:, first:].reshape(6, -1), [tails[at] for at in seats.info["rules"]])


def test_every_setting_but_the_board_and_the_chart_is_observed():
    assert set(Rules.model_fields) - {*SWITCHES, *COUNTS} == {"board", "chart"}


# One's own functions


def test_own_functions_can_rebuild_the_named_ones_and_change_no_match():
    def vector(games, sides):
        observations = games.observations("vector", sides)
        games.step(games.action_masks().argmax(axis=1))
        return observations

    own = {"observation": vector, "observation_space": VECTOR_SPACE, "reward": scored}
    long = [Rules.basic(turns_per_half=25), Rules.extended(turns_per_half=20)]
    ours = steps_of(make(rules=long, opponent="medium", **own), 100)
    assert_same_steps(ours, steps_of(make(rules=long, opponent="medium"), 100))
    assert any(step[1].any() for step in ours)
    ours = seat_steps(TwoSeats(long, 6, seed=0, opponent=[None, "medium"], **own), 100)
    assert_same_steps(ours, seat_steps(TwoSeats(long, 6, seed=0, opponent=[None, "medium"]), 100))
    assert any(step[2].any() for step in ours)


def test_own_functions_are_not_shown_the_dice_to_come():
    seen, real = set(), set()

    def spy(*arguments):
        seen.update(game.state()["dice"] for games in arguments[:-1] for game in games)
        return np.zeros(len(arguments[0]), np.int64)

    envs = make(observation=spy, observation_space=Discrete(1), reward=spy)
    envs.reset(seed=0)
    for _ in range(5):
        real.update(game.state()["dice"] for game in envs.games())
        envs.step(envs.action_masks().argmax(axis=1))
    assert len(seen) > 6
    assert not seen & real


@pytest.mark.parametrize(
    "arguments",
    [
        {"observe_rules": True},
        {"observation": lambda games, sides: games.score, "observation_space": Box(0, 9, (2,))},
        {"observation": lambda games, sides: {"side": sides}, "observation_space": Dict(side=Discrete(2))},
    ],
)
def test_a_function_opponent_gets_the_agent_s_kind_of_observation(arguments):
    seen = []
    envs = make(side="away", opponent=lambda observation, mask: seen.append(observation) or mask.argmax(), **arguments)
    envs.reset(seed=0)
    assert seen
    assert all(observation in envs.single_observation_space for observation in seen)


def test_a_scenario_takes_a_reward_function_and_threads():
    def play(**arguments):
        return steps_of(gymnasium.make_vec("Soccero/AcademyEmptyGoal-v0", 100, opponent="random", **arguments), 12)

    plain = play()
    assert any(step[1].any() for step in plain)
    assert_same_steps(play(reward=scored, threads=2), plain)
    with pytest.raises(InputError, match="can only be a function"):
        play(reward="shaped")


def returning(value):
    return lambda games, *_: np.full((len(games), *np.shape(value)), value)


@pytest.mark.parametrize("maker", [make, lambda rules="basic", **arguments: TwoSeats(rules, 4, **arguments)])
@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"opponent": {"easy": -1, "random": 2}}, "weight of the opponent 'easy' must be .* not negative"),
        ({"opponent": {"easy": np.nan}}, "weight"),
        ({"opponent": {"easy": "1"}}, "weight"),
        ({"opponent": {"easy": 0}}, "sum to zero"),
        ({"opponent": []}, "opponent .* is empty"),
        ({"opponent": iter(lambda: "random", None)}, "from 1 to 256"),
        ({"rules": []}, "rules .* is empty"),
        ({"rules": ["basic", "five_a_side"]}, "share one board"),
        ({"observation": returning([0.0])}, "needs observation_space"),
        ({"observation": returning([0.0]), "observation_space": Text(3)}, "must be a Box"),
        ({"observation": returning([0.0]), "observation_space": Box(0, 1, (2,))}, r"observation .* shape \(3, 1\)"),
        ({"observation": returning([np.nan]), "observation_space": Box(0, 1, (1,))}, "observation .* a NaN"),
        ({"observation": returning([0.5]), "observation_space": Box(0, 1, (1,), np.uint8)}, "uint8 cannot hold"),
        ({"observation": returning([0, 2]), "observation_space": Box(0, 1, (2,))}, r"2 at \[1\], outside"),
        ({"observation": returning([-np.inf]), "observation_space": Box(0, 1, (1,))}, "-inf .* outside"),
        ({"observation": returning(0), "observation_space": Discrete(2, start=1)}, "outside .* 1 to 2"),
        ({"observation": returning([1, 3]), "observation_space": MultiDiscrete([2, 3])}, "outside .* 0 to 2"),
        ({"observation": returning([2]), "observation_space": MultiBinary(1)}, "outside"),
        ({"observation": returning(0), "observation_space": Dict(a=Discrete(2))}, "a dict of a"),
        ({"observation": returning(0), "observation_space": Discrete(2), "observe_rules": True}, "games.rules"),
        ({"reward": returning([0.0])}, r"reward function .* shape \(3, 1\)"),
        ({"reward": lambda before, after, sides: None}, "reward function returned object"),
        ({"reward": returning(np.nan)}, "reward function returned a NaN"),
    ],
)
def test_bad_input_is_refused_at_the_start(maker, arguments, cause):
    with pytest.raises(InputError, match=cause):
        maker(**arguments)


def test_a_reward_that_goes_wrong_later_stops_the_batch():
    value = [0.0]
    envs = make(reward=lambda before, after, sides: np.full(len(sides), value[0]))
    steps_of(envs, 2)
    value[0] = np.nan
    for error in (InputError, gymnasium.error.ResetNeeded):
        with pytest.raises(error):
            envs.step(envs.action_masks().argmax(axis=1))


@pytest.mark.parametrize("arguments", [{"copy": False}, {"rules": BOTH, "opponent": ["easy", "random"]}])
def test_a_copy_of_a_batch_plays_on_identically(arguments):
    envs = make(**arguments)
    steps_of(envs, 3)
    twin = copy.deepcopy(envs)
    for _ in range(20):
        actions = envs.action_masks().argmax(axis=1)
        assert_same_steps([envs.step(actions)], [twin.step(actions)])


# Positions


def last_turn(**changes):
    """Away is to play the last turn, two goals down."""
    position = {key: Game(BOTH[0], seed=0).position()[key] for key in ("players", "ball")}
    return Game.from_position(BOTH[0], {**position, "half": 2, "turn": 2, "to_move": 1, "score": [3, 1], **changes})


@pytest.mark.parametrize(("reward", "total"), [("goals", 0), ("shaped", 0), ("outcome", -1)])
def test_the_goals_that_a_position_starts_with_are_not_paid(reward, total):
    env = gymnasium.make(ID, rules=BOTH[::-1], reward=reward)
    info, over, paid = env.reset(seed=0, options={"game": last_turn()})[1], False, 0
    assert (env.unwrapped.side, info["score"], info["rules"]) == (1, (1, 3), 1)
    while not over:
        _, earned, over, _, info = env.step(info["action_mask"].argmax())
        paid += earned
    assert paid == pytest.approx(total)
    seats = TwoSeats(BOTH[0], 1, reward=reward)
    seats.reset(0, {"game": last_turn()})
    steps = seat_steps(seats, 20)
    ends = [step[3][0] for step in steps].index(True)
    assert sum(step[2][0] for step in steps[: ends + 1]) == pytest.approx(total, abs=1e-6)


def test_a_match_that_the_opponent_finishes_first_ends_with_the_first_step():
    env = gymnasium.make(ID, rules=BOTH[0], side="home", reward="outcome", illegal_action="raise")
    info = env.reset(seed=0, options={"game": last_turn()})[1]
    assert env.unwrapped.game.over and info["action_mask"].nonzero()[0].tolist() == [520]
    assert np.array_equal(env.unwrapped.action_masks(), info["action_mask"])
    assert env.step(0)[1:4] == (1, True, False)


def test_some_matches_restart_from_positions():
    envs, chosen = make(3), np.array([False, True, True])
    envs.reset(seed=0)
    untouched = envs.games()[0].state()
    for games in ([last_turn(score=[at, 0]) for at in range(3)], Games(last_turn(score=[at, 0]) for at in (1, 2))):
        info = envs.reset(options={"reset_mask": chosen, "games": games})[1]
        assert info["goals_against"].tolist() == [0, 1, 2]
        assert envs.games()[0].state() == untouched
