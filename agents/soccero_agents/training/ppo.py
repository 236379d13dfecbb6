"""PPO on one shard of the matches. MaskablePPO collects and learns the same way, but only in one process."""

from typing import Any

import torch
from sb3_contrib.common.maskable.buffers import MaskableRolloutBufferSamples
from stable_baselines3.common.utils import obs_as_tensor
from torch import Tensor

from soccero_agents.policies.common.rollouts import TwoSeatBuffer
from soccero_agents.policies.common.self_play import SelfPlayEnv

VALUE_WEIGHT = 2.0
MAX_GRADIENT_NORM = 1.0
TERMS = ("loss", "policy_gradient_loss", "value_loss", "entropy_loss", "approx_kl", "clip_fraction")


@torch.no_grad()
def collect(policy: Any, env: SelfPlayEnv, buffer: TwoSeatBuffer, uses_masks: bool) -> None:
    """Fills the buffer, with its returns and advantages."""
    policy.set_training_mode(False)
    observations = env.reset()
    dones: Any = 0
    while not buffer.full:
        masks = env.action_masks() if uses_masks else None
        chosen, values, log_probs = policy(obs_as_tensor(observations, policy.device), action_masks=masks)
        actions = chosen.cpu().numpy()
        following, rewards, ended, _ = env.step(actions)
        buffer.add(observations, actions, rewards, dones, values, log_probs, action_masks=masks)
        observations, dones = following, ended
    buffer.compute_returns_and_advantage(policy.predict_values(obs_as_tensor(observations, policy.device)), dones)


def loss_terms(policy: Any, batch: MaskableRolloutBufferSamples, clip: float, entropy_weight: float) -> list[Tensor]:
    """Those of TERMS. The first is the one to minimise."""
    values, log_probs, entropy = policy.evaluate_actions(batch.observations, batch.actions, batch.action_masks)
    advantages = (batch.advantages - batch.advantages.mean()) / (batch.advantages.std() + 1e-8)
    log_ratios = log_probs - batch.old_log_prob
    ratios = log_ratios.exp()
    of_policy = -torch.minimum(advantages * ratios, advantages * ratios.clamp(1 - clip, 1 + clip)).mean()
    of_value = torch.nn.functional.mse_loss(values.flatten(), batch.returns)
    of_entropy = -entropy.mean()
    loss = of_policy + entropy_weight * of_entropy + VALUE_WEIGHT * of_value
    with torch.no_grad():
        change = ratios - 1
        return [
            loss,
            of_policy,
            of_value,
            of_entropy,
            (change - log_ratios).mean(),
            (change.abs() > clip).float().mean(),
        ]
