"""The search, with fake evaluators whose right answers are known."""

import pickle
import subprocess
import sys
import tracemalloc
from collections import Counter

import gymnasium
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from soccero_agents.academy.success import Solver, count_successes
from soccero_agents.arena import match
from soccero_agents.search import SearchManager
from soccero_agents.search.gumbel import visits_due
from soccero_gym import Game, Games, InputError, Rules
from soccero_gym.academy import Scenario
from tests.boards import random_rules
from tests.pitch import BASIC, DONE, EXTENDED, ONE, SHOOT, TWO, action_for, at, play, setup, wander


def know_nothing(games):
    return np.zeros((len(games), games.rules.board.actions)), np.zeros(len(games))


def for_the_mover(home_value):
    """An evaluator out of a function that gives home's value of a `Game`."""
    return lambda games: (know_nothing(games)[0], [home_value(game) * (1 - 2 * game.to_move) for game in games])


def ball_upfield(games):
    rows = games.states["ball"].clip(0) // games.rules.board.width / games.rules.board.height
    return know_nothing(games)[0], (rows - 0.5) * (1 - 2 * games.to_move)


def rng(seed=0):
    return np.random.default_rng(seed)


def positions(rules, seed, most=40):
    games = [game.clone() for game in wander(Game(rules, seed), seed)]
    return Games(games[:: max(1, len(games) // most)])


@pytest.mark.parametrize("name", ["empty_goal", "beat_the_keeper"])
def test_it_plays_nearly_perfectly_with_an_evaluator_that_knows_nothing(name):
    scenario = Scenario.load(name)
    successes = count_successes(SearchManager(scenario.rules, know_nothing, 512), scenario, 200)
    assert successes / 200 > Solver(scenario).optimum - 0.1


@pytest.mark.parametrize("side", [0, 1])
def test_it_finds_a_plan_of_several_decisions_by_the_same_side(side):
    """Only one player can reach the square that is worth anything, and the first decision does not show it."""
    teams = [{1: (3, 12), 2: (9, 12)}, {1: (15, 14)}]
    game = play(setup(BASIC, *(teams[::-1] if side else teams), (9, 5), [1], to_move=side), ONE)
    evaluate = for_the_mover(lambda game: (1 - 2 * side) * (at(10, 13) in game.position()["players"][side]))
    manager = SearchManager(BASIC, evaluate, 256)
    for square in [(9, 12), (10, 13)]:
        policies, values = manager.analyse([game], rng())
        (action,) = manager.act([game], None, rng())
        assert action == policies.argmax() == action_for(game, square) and values[0] > 0.3
        game.step(action)


def test_it_expects_the_opponent_to_choose_what_is_worst_for_it():
    def home_value(game):
        """Ending the turn looks good, until away answers with two dice."""
        away_rolled = game.memory()["roll"] if game.to_move == 1 and not game.memory()["spent"] else None
        return {"one_die": 0.9, "two_dice": -0.9, None: 0.9 if game.to_move == 1 else 0}[away_rolled]

    def evaluate(games):
        logits, values = for_the_mover(home_value)(games)
        logits[games.to_move == 1, DONE] = -50
        return logits, values

    game = play(setup(BASIC, {1: (3, 12)}, {}, (9, 5), [6]), ONE)
    assert SearchManager(BASIC, evaluate, 4, width=4).act([game], None, rng()) == DONE
    assert SearchManager(BASIC, evaluate, 64).act([game], None, rng()) != DONE


def test_a_chance_node_is_worth_the_mean_of_its_outcomes():
    """A penalty in the last turn: every route is covered, and the keeper stops half."""
    game = Scenario.load("penalty").game(0)
    game.step(SHOOT, dice=[3, 4, 1])
    _, values = SearchManager(game.rules, know_nothing, 256).analyse([game] * 20, rng())
    assert values == pytest.approx(0.5, abs=0.03)


def test_the_dice_at_a_chance_node_are_fair_and_even():
    seen = []

    def only_two_dice(games):
        logits, values = know_nothing(games)
        logits[:, TWO] = 100
        seen.append([game.last_dice for game in games])
        return logits, values

    games = Games([setup(BASIC, {1: (3, 12)}, {}, (9, 5))] * 1800)
    SearchManager(BASIC, only_two_dice, 2).analyse(games, rng())
    counts = np.array(list(Counter(map(tuple, seen[1])).values()))
    assert len(counts) == 36 and ((counts - 50) ** 2 / 50).sum() < 66.6  # chi-squared, 35 degrees, 99.9%
    assert all(np.add(first, second).tolist() == [7, 7] for first, second in zip(*seen[1:], strict=True) if second)


def test_the_logits_decide_where_the_values_are_equal_and_noise_samples_from_them():
    def evaluate(games):
        logits, values = know_nothing(games)
        logits[:, ONE] = np.log(3)
        return logits, values

    games = Games.new(BASIC, 1000, seed=0)
    policies, _ = SearchManager(BASIC, evaluate, 4).analyse(games, rng())
    assert policies[:, ONE] == pytest.approx(0.75)
    assert set(SearchManager(BASIC, evaluate, 4).act(games, None, rng())) == {ONE}
    assert np.mean(SearchManager(BASIC, evaluate, 4, noise=1).act(games, None, rng()) == ONE) == pytest.approx(
        0.75, 0.06
    )


@pytest.mark.parametrize("value_scale", [0, 1e-4, 0.01, 0.1])
@pytest.mark.parametrize("chance", [0.55, 0.9])
def test_noise_samples_from_the_policy_however_little_the_values_count(value_scale, chance):
    def evaluate(games):
        logits, values = know_nothing(games)
        logits[:, ONE] = np.log(chance / (1 - chance))
        return logits, values

    manager = SearchManager(BASIC, evaluate, 2, noise=1, value_scale=value_scale)
    assert np.mean(manager.act(Games.new(BASIC, 4000, seed=0), None, rng()) == ONE) == pytest.approx(chance, abs=0.02)


def test_no_simulation_is_spent_on_a_forced_decision():
    games, choices = positions(EXTENDED, 0, most=400), []
    assert (games.action_masks().sum(axis=1) == 1).any()

    def evaluate(leaves):
        choices.append(leaves.action_masks().sum(axis=1).min())
        return know_nothing(leaves)

    SearchManager(EXTENDED, evaluate, 16).act(games, None, rng())
    assert min(choices) > 1


def test_a_kept_tree_holds_what_was_found_beneath_the_action_played():
    """The evaluator forgets the one good square after the first decision, so only the tree can still know it."""
    game = play(setup(BASIC, {1: (3, 12), 2: (9, 12)}, {1: (15, 14)}, (9, 5), [1]), ONE)
    worth = [1]
    evaluate = for_the_mover(lambda game: worth[0] * (at(10, 13) in game.position()["players"][0]))
    manager = SearchManager(BASIC, evaluate, 256, keep_tree=True)
    (action,), state = manager.act([game], None, rng(), manager.initial_state(1))
    game.step(action)
    worth[0] = 0
    state = pickle.loads(pickle.dumps(state))
    assert {manager.act([game], None, rng(seed), state)[0][0] for seed in range(4)} == {at(10, 13)}
    assert len({manager.act([game], None, rng(seed))[0] for seed in range(4)}) > 1


@pytest.mark.parametrize(("simulations", "width"), [(1, 1), (8, 1), (12, 3), (24, 40)])
def test_a_search_that_keeps_its_trees_plays_whole_matches(simulations, width):
    games = Games.new(Rules.extended(turns_per_half=3), 4, seed=0)
    manager = SearchManager(games.rules, ball_upfield, simulations, width=width, keep_tree=True)
    games.play_out(manager, manager)
    assert games.over.all()
    with pytest.raises(InputError, match="noise"):
        SearchManager(BASIC, know_nothing, noise=1, keep_tree=True)


def test_in_a_scenario_it_plays_for_the_scenario_s_end(write_scenario):
    """In the last turn, the match would be drawn whether it goes for the ball or not."""
    position = {"home": [[9, 1], [9, 11]], "away": [[9, 25], [9, 13]], "ball": [9, 13]}
    scenario = Scenario.load(write_scenario(position, {"success": "ball"}, rules="basic"))
    manager = SearchManager(scenario.rules, know_nothing, 256)
    assert count_successes(manager, scenario, 100) > 5  # it is 1 in 200 when it plays for the match
    assert (
        manager.analyse([scenario.game(0)], rng())[1]
        == 0
        < manager.for_scenario(scenario).analyse([scenario.game(0)], rng())[1]
    )


def test_sequential_halving_gives_each_round_an_equal_share():
    assert [visits_due(4, 16, each) for each in range(16)] == [0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5]
    assert [visits_due(1, 3, each) for each in range(3)] == [0, 1, 2]


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(st.integers(0, 999), st.integers(1, 40), st.integers(1, 400), st.sampled_from([0, 1, 100]), st.integers(-3, 30))
def test_any_evaluator_and_settings_give_a_legal_policy(seed, simulations, width, scale, size):
    rules, calls, noise = random_rules(seed % 8), [], rng(seed)
    games = positions(rules, seed, most=12)
    before = games.states.tobytes()

    def evaluate(leaves):
        assert isinstance(leaves, Games) and not leaves.over.any()
        calls.append(len(leaves))
        leaves.play_out("random", "random", turns=int(len(calls) < 3))  # they are its own to change
        return noise.normal(size=(len(leaves), rules.board.actions)) * 10.0**size, noise.uniform(-1, 1, len(leaves))

    manager = SearchManager(rules, evaluate, simulations, width=width, noise=scale, value_scale=scale)
    policies, values = manager.analyse(games, rng())
    assert len(calls) <= simulations + 1 and calls[0] == len(games)
    assert policies.sum(axis=1) == pytest.approx(1) and not policies[~games.action_masks()].any()
    assert (np.abs(values) <= 1).all() and games.states.tobytes() == before
    games.step(manager.act(games, games.action_masks(), rng()))


def test_it_repeats_from_a_seed_and_knows_nothing_of_the_dice_to_come():
    games, manager = positions(EXTENDED, 0), SearchManager("extended", ball_upfield, 32)
    first, values = manager.analyse(games, rng(1))
    games.reseed(5)
    again, same_values = pickle.loads(pickle.dumps(manager)).analyse(games, rng(1))
    assert np.array_equal(first, again) and np.array_equal(values, same_values)
    assert not np.array_equal(first, manager.analyse(games, rng(2))[0])
    assert np.array_equal(manager.analyse(games[:3], rng(1))[0], first[:3])  # whatever else is in the batch


def test_finished_matches_and_an_empty_batch():
    games = Games.new(BASIC, 3, seed=0)
    finished = games[[1]]
    finished.play_out("medium", "random")
    games[[1]] = finished
    manager = SearchManager(BASIC, know_nothing, 8)
    policies, values = manager.analyse(games, rng())
    assert policies.sum(axis=1) == pytest.approx([1, 0, 1]) and values[1] == 1
    games.step(manager.act(games, games.action_masks(), rng()))
    assert manager.analyse(games[:0], rng())[0].shape == (0, 521) and len(manager.act(games[:0], None, rng())) == 0


def test_it_plays_in_the_arena_and_as_an_opponent():
    rules = Rules.load("five_a_side")
    manager = SearchManager(rules, ball_upfield, 8, name="upfield")
    played = match(manager, "random", rules, 4, seed=0, workers=1)
    assert played["managers"][0]["name"] == "upfield" and played["managers"][0]["games"] == 4
    env = gymnasium.make(
        "Soccero/Basic-v0",
        rules=rules.replace(turns_per_half=3),
        opponent=lambda rules: SearchManager(rules, know_nothing, 4),
    )
    info, over = env.reset(seed=0)[1], False
    while not over:
        _, _, over, _, info = env.step(info["action_mask"].argmax())


def spoilt(part, change):
    """An evaluator that goes wrong in the middle of a search."""
    calls = []

    def evaluate(games):
        answer = list(know_nothing(games))
        calls.append(len(games))
        if len(calls) == 3:
            answer[part] = change(answer[part])
        return answer

    return evaluate


def with_first(number):
    return lambda array: np.concatenate([[number], array.ravel()[1:]]).reshape(array.shape)


@pytest.mark.parametrize(
    ("evaluate", "words"),
    [
        (lambda games: None, "must return a pair"),
        (lambda games: know_nothing(games)[0], "must return a pair"),
        (lambda games: know_nothing(games)[::-1], r"logits must have shape \(2, 521\), not \(2,\)"),
        (spoilt(0, lambda logits: logits[:, 1:]), r"logits must have shape \(2, 521\), not \(2, 520\)"),
        (spoilt(0, lambda logits: logits[1:]), "logits must have shape"),
        (spoilt(1, lambda values: values[:, None]), r"values must have shape \(2,\), not \(2, 1\)"),
        (spoilt(0, with_first(np.nan)), "NaN in its logits"),
        (spoilt(0, with_first(np.inf)), "inf in its logits"),
        (spoilt(0, lambda logits: logits - np.inf), "-inf for every legal action"),
        (spoilt(1, with_first(np.nan)), "values.*NaN"),
        (spoilt(1, with_first(-2)), "values must be from -1 to 1"),
        (spoilt(1, lambda values: ["good", "bad"]), "values cannot be read"),
    ],
)
def test_a_bad_answer_is_named_and_changes_no_match(evaluate, words):
    games = Games.new(BASIC, 2, seed=0)
    before = games.states.tobytes()
    with pytest.raises(InputError, match=words):
        SearchManager(BASIC, evaluate, 4).analyse(games, rng())
    assert games.states.tobytes() == before


def test_masked_logits_in_a_read_only_or_reused_array_will_do():
    buffer = np.zeros((50, 521), np.float32)

    def reusing(games):
        buffer[: len(games)] = np.where(games.action_masks(), 0, -np.inf)
        return buffer[: len(games)], np.broadcast_to(0, len(games))

    games = positions(BASIC, 0)
    answers = [SearchManager(BASIC, each, 8).analyse(games, rng())[0] for each in (reusing, know_nothing)]
    assert np.array_equal(*answers)


@pytest.mark.parametrize(
    "arguments",
    [
        {"simulations": 0},
        {"simulations": 1.5},
        {"simulations": 10**9},
        {"width": 0},
        {"noise": -1},
        {"value_scale": np.nan},
    ],
)
def test_bad_settings_are_refused(arguments):
    with pytest.raises(InputError, match=next(iter(arguments))):
        SearchManager(BASIC, know_nothing, **arguments)


def test_bad_arguments_are_refused():
    manager = SearchManager(BASIC, know_nothing)
    with pytest.raises(InputError, match="has no values"):
        SearchManager(BASIC, "hard")
    with pytest.raises(InputError, match="rules basic, not extended"):
        manager.analyse(Games.new(EXTENDED, 1), rng())
    with pytest.raises(InputError, match="rng must be"):
        manager.analyse(Games.new(BASIC, 1), 0)


@pytest.mark.parametrize("simulations", [1, 64])
def test_memory_is_as_stated_and_refused_past_the_limit(simulations):
    games, manager = Games.new(BASIC, 200, seed=0), SearchManager(BASIC, know_nothing, simulations)
    manager.analyse(games, rng())
    tracemalloc.start()
    manager.analyse(games, rng())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert 0.5 * manager.bytes_for(200) < peak <= manager.bytes_for(200)
    with pytest.raises(InputError, match="MB of memory"):
        SearchManager(BASIC, know_nothing, simulations, max_bytes=manager.bytes_for(199)).analyse(games, rng())


def test_it_imports_no_torch():
    subprocess.run(
        [sys.executable, "-c", "import sys, soccero_agents.search; assert 'torch' not in sys.modules"], check=True
    )
