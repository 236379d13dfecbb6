"""A stock MaskablePPO `.zip` as a manager. It holds pickles, so loading it runs code."""

from pathlib import Path
from typing import Any

import numpy as np

from soccero_gym import InputError, Rules
from soccero_gym.compiling import Array
from soccero_gym.errors import require_extra
from soccero_gym.observations.kinds import OBSERVATIONS, observation_shape


class ZipManager:
    """Samples from the policy with the arena's generator, so that results repeat."""

    def __init__(self, policy: Any, observation: str) -> None:
        self._policy, self.observation = policy, observation

    def act(self, observations: Array, masks: Array, rng: np.random.Generator) -> Array:
        import torch

        with torch.no_grad():
            logits = self._policy.get_distribution(self._policy.obs_to_tensor(observations)[0]).distribution.logits
        return np.argmax(np.where(masks, logits.numpy() + rng.gumbel(size=masks.shape), -np.inf), axis=1)


def load_zip(path: Path, rules: Rules) -> ZipManager:
    require_extra("train", "sb3_contrib")
    import torch
    from sb3_contrib import MaskablePPO

    torch.set_num_threads(1)
    model: Any = MaskablePPO.load(path, device="cpu")
    for kind in OBSERVATIONS:
        same_actions = getattr(model.action_space, "n", None) == rules.board.actions
        if same_actions and model.observation_space.shape == observation_shape(rules.board, kind):
            return ZipManager(model.policy, kind)
    raise InputError(f"it is for another board or a wrapped environment: it observes {model.observation_space.shape}")
