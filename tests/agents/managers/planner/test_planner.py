import itertools
import pickle

import numpy as np
import pytest
import torch
from stable_baselines3.common.utils import obs_as_tensor

from soccero_agents.managers.designs import PlannerNetwork
from soccero_agents.managers.planner.blocks import find_blocks
from soccero_agents.managers.planner.judge import value
from soccero_agents.managers.planner.options import END, begin_decision
from soccero_agents.managers.planner.shadows import open_columns, pass_chance
from soccero_agents.managers.planner.shortlist import shortlist, workplace
from soccero_agents.policies.planner.review import review
from soccero_agents.policies.planner.value import Bags
from soccero_gym import Game, InputError
from soccero_gym.rules.compile import tables_of
from soccero_gym.states import stack, take
from tests.agents.managers.planner.conftest import described
from tests.agents.tiny import TINY, trained
from tests.pitch import BASIC, EXTENDED, KICK, ONE, SHOOT, TWO, at, play, setup, squares, wander

ROLLS = list(itertools.product(range(1, 7), range(1, 7), (1, 6)))


def crowded(seed):
    """Shirt 1 holds the ball on the left wing, with two teammates and some defenders nearby."""
    rng = np.random.default_rng(seed)
    places = [(x, y) for x in range(4, 15) for y in range(18, 25) if (x + y) % 2]
    first, second, keeper, *defenders = (places[index] for index in rng.permutation(len(places))[:8])
    ball = 2 * int(rng.integers(1, 5)), 2 * int(rng.integers(8, 12))
    return {1: ball, 2: first, 3: second}, {0: keeper, **dict(enumerate(defenders, 1))}


@pytest.mark.parametrize("seed", range(4))
def test_the_chances_of_a_shot_and_a_pass_are_the_engine_s(champion, seed):
    rules, (home, away) = (BASIC, EXTENDED)[seed % 2], crowded(seed)
    goals, passes = 0, np.zeros(2)
    for roll in ROLLS:
        passes += play(setup(rules, home, away, 1, roll), TWO, KICK).action_mask()[[at(*home[2]), at(*home[3])]]
        for die in (1, 6):
            games = [play(setup(rules, home, away, 1, (*roll, die)), SHOOT)]
            games = [play(setup(rules, home, away, 1, (*roll, die)), SHOOT, each) for each in games[0].legal_actions()]
            goals += max("goal" in game.last_events for game in games)
    tables, _, desk = described(setup(rules, home, away, 1), champion)
    assert [pass_chance(tables, desk, *home[shirt]) for shirt in (2, 3)] == pytest.approx(passes / len(ROLLS))
    assert desk.shot == pytest.approx(goals / 2 / len(ROLLS), abs=0.04 if rules.air else 1e-9)


def test_two_blocks_close_a_bent_shot(champion):
    parts = described(setup(BASIC, {1: (3, 17)}, {0: (16, 24), 1: (7, 19)}, 1), champion)
    find_blocks(*parts, 12)
    left = parts[2].shot_left
    assert left.tolist() == pytest.approx([10 / 36 / 2] * 3 + [0] * 10)  # one block alone leaves the other bend open


def test_the_interpreted_judge_equals_the_compiled_one(champion):
    games = [game.clone() for game in wander(Game(EXTENDED, seed=2), 2) if game.phase == "declare"][::6]
    states, tables, ((desk,), copies) = stack(games), tables_of(EXTENDED).base, workplace()
    found = []
    for state in states:
        copy = begin_decision(state, tables[0], champion.network.judges[0], desk, copies, 1)
        found.append(value(copy, tables[0], champion.network.judges[0], desk))
    assert found == pytest.approx(shortlist(states, tables, champion.network.judges, 1).anchors, abs=1e-5)


def test_a_carry_goes_where_the_engine_lets_it(champion):
    home, away = {1: (5, 18)}, {1: (5, 19), 2: (6, 19), 3: (3, 20), 4: (7, 21)}
    desk = described(setup(BASIC, home, away, 1), champion)[2]
    reached = squares(play(setup(BASIC, home, away, 1, (6, 6)), TWO, home[1]))
    lines = [(5 + step * dx, 18 + step) for step in range(1, 5) for dx in (-1, 0, 1)]
    empty = [place for place in lines if place not in away.values()]
    found = {(x, y) for x, y in empty if open_columns(desk, y) >> x & 1}
    assert found == reached.intersection(empty) != set(empty)


def positions(rules, seed):
    return [game.clone() for game in wander(Game(rules, seed=seed), seed, offences=0.0)][:300]


@pytest.mark.parametrize("rules", [BASIC, EXTENDED])
def test_a_plan_is_legal_and_only_its_last_action_rolls_or_ends_the_turn(champion, rules):
    games = positions(rules, 3)
    plans = shortlist(stack(games), tables_of(rules).base, champion.network.judges, 8).plans
    for game, listed in zip(games, plans.tolist(), strict=True):
        for *lead_up, last in ([action for action in plan if action != END] for plan in listed if plan[0] != END):
            copy = game.clone()
            for action in lead_up:
                copy.step(action)
            before, after = stack([game, copy])[["stream", "turn", "to_move"]].tolist()
            assert before == after
            assert last in copy.legal_actions()
    assert (plans != END).sum(axis=2).max() > 6  # three runs or more


def test_the_planner_does_not_see_the_dice_to_come(champion):
    games = positions(EXTENDED, 4)
    first, second = (
        champion.network.score(stack([game.clone(seed=seed) for game in games]), 8, True) for seed in (0, 1)
    )
    assert all(map(np.array_equal, first, second))


def test_the_playing_planner_equals_the_learning_one():
    learner = trained(TINY.replace(learning_rate=0.02), 6)
    policy, env, network = learner.model.policy, learner.env, learner.manager(learner.state()[1]["policy"]).network
    states = env.fresh_copies(np.arange(env.num_envs))
    found = shortlist(states, env.tables, network.judges, 4)
    actions = found.plans[..., 0].astype(np.int64)
    lesson = review(states, actions[:, 0].copy(), env.tables, network.judges, 4)[1]
    with torch.no_grad():
        observations = obs_as_tensor(found._asdict() | lesson._asdict() | {"actions": actions}, "cpu")
        values, log_probs, _ = policy.evaluate_actions(observations, observations["actions"][:, 0])
    scores = network.score(states, 4, True)
    odds = np.exp(scores.logits / network.sharpness)
    assert log_probs.exp().numpy() == pytest.approx(
        (odds[scores.starts[:-1]] / np.add.reduceat(odds, scores.starts[:-1])), 1e-3
    )
    assert values[: len(states)].numpy() == pytest.approx(scores.values, abs=1e-5)
    kicks = np.flatnonzero(states["phase"][lesson.matches] == 3)  # their worth is the judge's alone
    assert len(kicks)
    assert values[len(states) :].numpy()[kicks] == pytest.approx(found.anchors[lesson.matches[kicks]], abs=1e-5)


def test_the_gradient_of_a_bag_is_torch_s_own():
    bags = Bags(
        *(
            torch.tensor(each)
            for each in (np.int32([0, 3, 3, 5]), np.int32([4, 0, 4, 2, 0]), np.float32([1, 2, 3, 4, 5]))
        )
    )
    table, gradient = torch.ones(6, 2, requires_grad=True), torch.tensor([[1.0, 2], [3, 4], [5, 6]])
    torch.nn.functional.embedding_bag(
        bags.rows, table, bags.starts, mode="sum", per_sample_weights=bags.weights, include_last_offset=True
    ).backward(gradient)
    assert torch.equal(bags.turned(6).sums(gradient), table.grad)


@pytest.mark.parametrize(
    ("away", "dice", "moves", "last"),
    [
        ({1: (9, 21)}, (), (), SHOOT),
        ({1: (9, 21)}, (), (), TWO),
        ({1: (9, 21)}, (), (), ONE),
        ({1: (9, 21)}, (3, 4), (TWO,), KICK),
        ({0: (8, 25)}, (3, 4, 1), (SHOOT,), at(9, 26)),
        ({1: (9, 21)}, (1, 2), (TWO, 520, ONE, (9, 21)), 512 - at(9, 19)),
    ],
)
def test_luck_averages_zero(champion, away, dice, moves, last):
    game = setup(EXTENDED, {1: (9, 19), 2: (12, 18)}, away, 1, (*dice, 6) if ONE in moves else dice)
    states = take(stack([play(game, *moves)]), np.zeros(1500, int))
    states["stream"] = np.random.default_rng(0).bit_generator.random_raw(len(states))
    luck = review(states, np.full(len(states), last), tables_of(EXTENDED).base, champion.network.judges, 4)[0]
    assert abs(luck.mean()) < 3.5 * luck.std() / len(luck) ** 0.5


def test_a_planner_reaches_a_worker_as_its_weights(champion):
    sent, states = pickle.dumps(champion), stack([Game(EXTENDED, seed=seed) for seed in range(4)])
    assert len(sent) < 1.1 * sum(array.nbytes for array in champion.weights.values())
    assert (
        pickle.loads(sent).network.score(states, 0, True).values.tolist()
        == champion.network.score(states, 0, True).values.tolist()
    )


@pytest.mark.parametrize(
    ("name", "damage", "words"),
    [
        ("judge.parts", lambda array: array[1:], "judge.parts has shape"),
        ("judge.upper", lambda array: np.zeros((2, 66, 8)), "1 to 64 inputs"),
        ("judge.outputs", lambda array: array + np.inf, "not finite"),
        ("judge.objective", lambda array: -array, "negative"),
    ],
)
def test_a_damaged_judge_is_refused(champion, name, damage, words):
    with pytest.raises(InputError, match=words):
        PlannerNetwork(champion.weights | {name: damage(champion.weights[name])}, EXTENDED)


def test_the_effort_grows_with_the_steps_up_to_a_saved_planner_s():
    config = TINY.replace(sample=3, sample_steps=100)
    assert [config.own.search_width_after(steps) for steps in (0, 99, 250, 10**9)] == [3, 3, 5, 16]
    assert [config.replace(sample=sample).own.search_width_after(500) for sample in (0, 40)] == [16, 40]
    assert trained(config, 2).env.effort == 5
