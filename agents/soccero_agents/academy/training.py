"""The academy's reference learner: sb3-contrib's MaskablePPO with the same settings in every scenario."""

# ruff: noqa: E402 (says what to install before it imports)

import numpy as np

from soccero_gym.errors import require_extra, whole_number

require_extra("train", "sb3_contrib")

import torch
from sb3_contrib import MaskablePPO

from soccero_gym.academy import Scenario
from soccero_gym.compiling import Array
from soccero_gym.sb3 import ScenarioVecEnv

EPISODES_AT_ONCE, STEPS_A_ROLLOUT = 256, 16


class Learner:
    """A manager that samples from the policy."""

    name = "trained"

    def __init__(self, model: MaskablePPO) -> None:
        self._model = model

    def act(self, observations: Array, masks: Array, rng: np.random.Generator) -> Array:
        return self._model.predict(observations, action_masks=masks)[0]


def train(scenario: Scenario, steps: int, seed: int = 0) -> Learner:
    """From scratch, for `steps` rounded up to whole rollouts. It leaves torch on one thread, so that a seed repeats."""
    torch.set_num_threads(1)
    model = MaskablePPO(
        "MlpPolicy",
        ScenarioVecEnv(EPISODES_AT_ONCE, scenario=scenario),
        learning_rate=2e-3,
        n_steps=STEPS_A_ROLLOUT,
        batch_size=512,
        n_epochs=2,
        gamma=1.0,
        ent_coef=0.01,
        seed=whole_number("seed", seed, 0, 2**31 - 1),
        device="cpu",
    )
    return Learner(model.learn(whole_number("steps", steps, 1)))
