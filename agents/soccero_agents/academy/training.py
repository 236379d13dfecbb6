"""The academy's reference learner: sb3-contrib's MaskablePPO with the same settings in every scenario."""

# ruff: noqa: E402 (says what to install before it imports)

from typing import Any

import numpy as np

from soccero_gym.errors import one_of, require_extra, whole_number

require_extra("train", "sb3_contrib")

import torch
from sb3_contrib import MaskablePPO

from soccero_agents.policies import SquarePolicy
from soccero_gym.academy import Scenario
from soccero_gym.compiling import Array
from soccero_gym.sb3 import ScenarioVecEnv

MLP_ARGUMENTS = {"learning_rate": 2e-3, "n_steps": 16, "batch_size": 512, "n_epochs": 2, "gamma": 1.0, "ent_coef": 0.01}

# By name: the policy, its observation, the episodes at once, and MaskablePPO's arguments.
POLICIES: dict[str, tuple[Any, str, int, dict[str, Any]]] = {
    "mlp": ("MlpPolicy", "vector", 256, MLP_ARGUMENTS),
    "squares": (SquarePolicy, SquarePolicy.observation, 512, SquarePolicy.ppo_arguments),
}


class Learner:
    """A manager that samples from the policy."""

    name = "trained"

    def __init__(self, model: MaskablePPO, observation: str) -> None:
        self._model = model
        self.observation = observation

    def act(self, observations: Array, masks: Array, rng: np.random.Generator) -> Array:
        return self._model.predict(observations, action_masks=masks)[0]


def train(scenario: Scenario, steps: int, seed: int = 0, policy: str = "mlp") -> Learner:
    """From scratch, for `steps` rounded up to whole rollouts. It leaves torch on one thread, so that a seed repeats."""
    torch.set_num_threads(1)
    kind, observation, episodes, arguments = POLICIES[one_of("policy", policy, POLICIES)]
    env = ScenarioVecEnv(episodes, scenario=scenario, observation=observation)
    model = MaskablePPO(kind, env, seed=whole_number("seed", seed, 0, 2**31 - 1), device="cpu", **arguments)
    return Learner(model.learn(whole_number("steps", steps, 1)), observation)
