import numpy as np
import pytest
import torch
from stable_baselines3.common.utils import obs_as_tensor

from soccero_agents.managers.planner.lookahead.shortlist import shortlist
from soccero_agents.policies.planner.review import review
from soccero_agents.policies.planner.value import SparseRows
from tests.agents.tiny import TINY, first_shard, trained


def test_the_playing_planner_equals_the_learning_one():
    learner = trained(TINY.replace(learning_rate=0.02, shards=1), 6)
    policy, env = learner.trainee.policy, first_shard(learner).env
    network = learner.manager(learner.trainee.weights()).network
    states = env.fresh_copies(np.arange(env.num_envs))
    found = shortlist(states, env.tables, network.value_function, 4)
    actions = found.plans[..., 0].astype(np.int64)
    targets = review(states, actions[:, 0].copy(), env.tables, network.value_function, 4)[1]
    with torch.no_grad():
        observations = obs_as_tensor(found._asdict() | targets._asdict() | {"actions": actions}, "cpu")
        values, log_probs, _ = policy.evaluate_actions(observations, observations["actions"][:, 0])
    scores = network.score(states, 4, True)
    odds = np.exp(scores.logits / network.sharpness)
    assert log_probs.exp().numpy() == pytest.approx(
        (odds[scores.starts[:-1]] / np.add.reduceat(odds, scores.starts[:-1])), 1e-3
    )
    assert values[: len(states)].numpy() == pytest.approx(scores.values, abs=1e-5)
    kicks = np.flatnonzero(states["phase"][targets.matches] == 3)  # their worth is the value network's alone
    assert len(kicks)
    assert values[len(states) :].numpy()[kicks] == pytest.approx(found.estimates[targets.matches[kicks]], abs=1e-5)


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
    assert first_shard(trained(TINY.replace(sample=3, sample_steps=100), 2)).env.search_width == 5
