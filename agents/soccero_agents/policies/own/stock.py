"""A Stable-Baselines3 model as a network: from observations and masks to logits and values."""

from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.vec_env import VecNormalize
from torch import Tensor, nn

from soccero_gym import InputError, Rules
from soccero_gym.observations.kinds import OBSERVATIONS, observation_shape


class Normalise(nn.Module):
    """What `VecNormalize` does to an observation."""

    mean: Tensor
    spread: Tensor

    def __init__(self, statistics: Any, wrapper: VecNormalize) -> None:
        super().__init__()
        self.register_buffer("mean", torch.tensor(statistics.mean, dtype=torch.float32))
        self.register_buffer("spread", torch.tensor(np.sqrt(statistics.var + wrapper.epsilon), dtype=torch.float32))
        self.limit = float(wrapper.clip_obs)

    def forward(self, observations: Tensor) -> Tensor:
        return ((observations.float() - self.mean) / self.spread).clamp(-self.limit, self.limit)


class PolicyNetwork(nn.Module):
    """A policy, and the statistics that it was trained under. One that holds a network as `net` is that network."""

    def __init__(self, policy: Any, observation: str, wrapper: VecNormalize | None) -> None:
        super().__init__()
        self.policy = policy
        self.observation = observation
        self.normalise = nn.ModuleDict()
        if wrapper is not None and wrapper.norm_obs:
            by_key = wrapper.obs_rms if isinstance(wrapper.obs_rms, dict) else {"observation": wrapper.obs_rms}
            self.normalise.update({key: Normalise(statistics, wrapper) for key, statistics in by_key.items()})
        net = getattr(policy, "net", None)
        self.any_board = getattr(net, "any_board", False) and not self.normalise
        self.sharpness = getattr(net, "sharpness", 1.0)
        self.value_scale = 1.0
        if wrapper is not None and wrapper.norm_reward:
            self.value_scale = float(np.sqrt(wrapper.ret_rms.var + wrapper.epsilon))

    def forward(self, observations: Tensor, masks: Tensor) -> tuple[Tensor, Tensor]:
        seen = {"observation": observations, "action_mask": masks}
        seen |= {key: normalise(seen[key]) for key, normalise in self.normalise.items()}
        if hasattr(self.policy, "net"):
            logits, values = self.policy.net(seen["observation"], masks)
        else:
            is_paired = isinstance(self.policy.observation_space, spaces.Dict)
            logits, values = self._stock(seen if is_paired else seen["observation"])
        return logits, self.value_scale * values

    def _stock(self, observations: Any) -> tuple[Tensor, Tensor]:
        policy = self.policy
        features = policy.extract_features(observations)
        for_actor, for_critic = (features, features) if policy.share_features_extractor else features
        logits = policy.action_net(policy.mlp_extractor.forward_actor(for_actor))
        return logits, policy.value_net(policy.mlp_extractor.forward_critic(for_critic))[:, 0]


def setting_of(model: BaseAlgorithm, name: str) -> Any:
    """An attribute of the model's environment, or None."""
    env = model.get_env()
    return env.get_attr(name, 0)[0] if env is not None and env.has_attr(name) else None


def as_network(model: BaseAlgorithm, rules: Rules) -> nn.Module:
    policy = model.policy
    if not isinstance(policy, ActorCriticPolicy | MaskableActorCriticPolicy) or hasattr(policy, "lstm_actor"):
        raise InputError(f"{type(policy).__name__} cannot be saved: it takes a policy of MaskablePPO, PPO or A2C")
    wrapper = model.get_vec_normalize_env()
    if wrapper is None and model._last_original_obs is not None:
        raise InputError("the model was trained under VecNormalize; load it with env=VecNormalize.load(...)")
    return PolicyNetwork(policy, _observation_of(model, rules), wrapper)


def _observation_of(model: BaseAlgorithm, rules: Rules) -> str:
    space = model.observation_space
    if isinstance(space, spaces.Dict) and set(space) == {"observation", "action_mask"}:
        space = space["observation"]
    if callable(setting_of(model, "observation")):
        raise InputError("a saved manager holds no code, so it cannot compute an observation of one's own")
    for kind in OBSERVATIONS:
        if space.shape == observation_shape(rules.board, kind):
            return kind
    kinds = ", ".join(OBSERVATIONS)
    raise InputError(f"the model observes the shape {space.shape}, which is none of {kinds} on this board")
