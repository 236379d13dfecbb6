import numpy as np
import pytest
import torch
from stable_baselines3.common.utils import obs_as_tensor

from soccero_agents.managers.planner.lookahead.shortlist import shortlist
from soccero_agents.policies.planner import SparseRows
from soccero_agents.policies.review import review
from soccero_agents.training.ppo import weights_of
from soccero_gym import load_manager
from soccero_gym.states import stack, take
from soccero_gym.toolkit import tables_of
from tests.agents.tiny import TINY, TINY_DUEL, first_shard, trained
from tests.pitch import EXTENDED, KICK, ONE, SHOOT, TWO, at, play, setup


def test_the_playing_planner_equals_the_learning_one():
    learner = trained(TINY.replace(learning_rate=0.02, shards=1), 6)
    policy, env = learner.policy, first_shard(learner).matches
    network = learner.manager(weights_of(policy)).network
    states = env.fresh_copies(env.everyone)
    tables = tables_of(TINY.rules).base
    found = shortlist(states, tables, network.value_function, 4)
    actions = found.plans[..., 0].astype(np.int64)
    targets = review(states, actions[:, 0].copy(), tables, network.value_function, 4)[1]
    with torch.no_grad():
        observations = obs_as_tensor(found._asdict() | targets._asdict() | {"actions": actions}, "cpu")
        log_probs, _, values = policy.evaluate(observations, observations["actions"][:, 0])
        judged = policy.value_network(observations)
    scores = network.score(states, 4, True)
    odds = np.exp(scores.logits / network.sharpness)
    assert log_probs.exp().numpy() == pytest.approx(
        (odds[scores.starts[:-1]] / np.add.reduceat(odds, scores.starts[:-1])), 1e-3
    )
    assert values.numpy() == pytest.approx(scores.values, abs=1e-5)
    kicks = np.flatnonzero(states["phase"][targets.matches] == 3)  # their worth is the value network's alone
    assert len(kicks)
    assert judged.numpy()[kicks] == pytest.approx(found.estimates[targets.matches[kicks]], abs=1e-5)


def test_the_gradient_of_a_sparse_product_is_torch_s_own():
    matrix = SparseRows(
        *(
            torch.tensor(each)
            for each in (np.int32([0, 3, 3, 5]), np.int32([4, 0, 4, 2, 0]), np.float32([1, 2, 3, 4, 5]))
        )
    )
    table, gradient = torch.ones(6, 2, requires_grad=True), torch.tensor([[1.0, 2], [3, 4], [5, 6]])
    torch.nn.functional.embedding_bag(
        matrix.columns, table, matrix.starts, mode="sum", per_sample_weights=matrix.weights, include_last_offset=True
    ).backward(gradient)
    assert torch.equal(matrix.transposed(6).times(gradient), table.grad)


def test_the_matches_are_searched_more_widely_as_training_goes_on():
    assert first_shard(trained(TINY.replace(sample=3, sample_steps=50), 2)).matches.search_width == 5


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
def test_luck_averages_zero(away, dice, moves, last):
    game = setup(EXTENDED, {1: (9, 19), 2: (12, 18)}, away, 1, (*dice, 6) if ONE in moves else dice)
    states = take(stack([play(game, *moves)]), np.zeros(1500, int))
    states["stream"] = np.random.default_rng(0).bit_generator.random_raw(len(states))
    value = load_manager("champion", EXTENDED).network.value_function
    luck = review(states, np.full(len(states), last), tables_of(EXTENDED).base, value, 4)[0]
    assert abs(luck.mean()) < 3.5 * luck.std() / len(luck) ** 0.5


def test_against_one_opponent_returns_lean_only_on_the_learner_s_own_moves():
    learner = trained(TINY_DUEL.replace(rules=EXTENDED, opponent="medium", width=16, units=8), 1)
    rollout = first_shard(learner).rollout
    judged, lasts = rollout.observations[-1]["matches"].numpy(), np.zeros(rollout.rewards.shape[1], np.float32)
    returns = learner.policy.advantages(rollout, lasts.copy(), 0.65) + rollout.values
    # Other values where the opponent has just moved, which the judge does not learn, and a far stronger opponent.
    turns = np.where(rollout.discounts == 0, 0, 1 - rollout.discounts)
    other = rollout._replace(values=rollout.values + 1, rewards=rollout.rewards - turns)
    assert len(judged)
    found = learner.policy.advantages(other, lasts + 9, 0.65) + other.values
    assert found[:, judged] == pytest.approx(returns[:, judged], abs=1e-5)
