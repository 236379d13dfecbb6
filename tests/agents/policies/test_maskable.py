import numpy as np
import pytest

pytest.importorskip("torch")

import torch
from gymnasium import spaces
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.buffers import MaskableRolloutBuffer

from soccero_agents.policies import SquareNet, SquarePolicy
from soccero_agents.policies.maskable import StepBuffer
from soccero_gym import InputError
from soccero_gym.sb3 import make_vec_env

STEPS, MATCHES = 5, 6


def filled(kind):
    """Each decision's observation is its own number."""
    rng = np.random.default_rng(0)
    buffer = kind(STEPS, spaces.Box(0, 99, (1,)), spaces.Discrete(3), "cpu", gae_lambda=0.8, n_envs=MATCHES)
    for numbers in np.arange(STEPS * MATCHES, dtype=np.float32).reshape(STEPS, MATCHES, 1):
        actions, starts, masks = rng.integers(3, size=(MATCHES, 1)), rng.random(MATCHES) < 0.3, rng.random((MATCHES, 3))
        rewards, values, log_probs = rng.random((3, MATCHES), np.float32)
        buffer.add(
            numbers, actions, rewards, starts, torch.tensor(values), torch.tensor(log_probs), action_masks=masks < 0.5
        )
    buffer.compute_returns_and_advantage(torch.ones(MATCHES), np.arange(MATCHES) == 2)
    return buffer


def table_of(batches):
    rows = np.concatenate([np.column_stack([np.asarray(each, float) for each in batch]) for batch in batches])
    return rows[rows[:, 0].argsort()]


@pytest.mark.parametrize("size", [MATCHES, 4, 14, None])
def test_it_gives_the_stock_buffers_samples_in_minibatches_of_any_size(size):
    ours, stock = list(filled(StepBuffer).get(size)), list(filled(MaskableRolloutBuffer).get(size))
    assert [len(batch.actions) for batch in ours] == [len(batch.actions) for batch in stock]
    assert np.allclose(table_of(ours), table_of(stock), atol=1e-6)


@pytest.mark.parametrize(
    "reading", [lambda logits, masks: (logits * masks).sum(1) / masks.sum(1), lambda logits, masks: 0.01 * masks.sum(1)]
)
def test_values_that_read_the_mask_are_refused_since_stock_ppo_leaves_it_out(reading):
    class Reading(SquareNet):
        def forward(self, observations, masks):
            logits, values = super().forward(observations, masks)
            return logits, values + reading(logits, masks)

    policy = type("Policy", (SquarePolicy,), {"net_class": Reading})
    env = make_vec_env("Soccero/Basic-v0", 16, seed=0, observation="squares", rules="five_a_side")
    with pytest.raises(InputError, match="values depend on the action mask"):
        MaskablePPO(policy, env, **{**SquarePolicy.ppo_arguments, "batch_size": 16}).learn(256)
