"""The academy's reference learner: sb3-contrib's MaskablePPO with the same settings in every scenario."""

# ruff: noqa: E402 (says what to install before it imports)

from typing import Any

from soccero_gym.errors import one_of, require_extra, whole_number

require_extra("train", "sb3_contrib")

from sb3_contrib import MaskablePPO

from soccero_agents.policies import SquarePolicy
from soccero_agents.policies.policy import globals_borrowed
from soccero_gym.academy import Scenario
from soccero_gym.managers import Manager, manager_from
from soccero_gym.sb3 import ScenarioVecEnv

MLP_ARGUMENTS = {"learning_rate": 2e-3, "n_steps": 16, "batch_size": 512, "n_epochs": 2, "gamma": 1.0, "ent_coef": 0.01}

# By name: the policy, its observation, the episodes at once, and MaskablePPO's arguments.
POLICIES: dict[str, tuple[Any, str, int, dict[str, Any]]] = {
    "mlp": ("MlpPolicy", "vector", 256, MLP_ARGUMENTS),
    "squares": (SquarePolicy, SquarePolicy.observation, 512, SquarePolicy.ppo_arguments),
}


def train(scenario: Scenario, steps: int, seed: int = 0, policy: str = "mlp") -> Manager:
    """A manager that has learnt from scratch, for `steps` rounded up to whole rollouts, on dice of its own."""
    kind, observation, episodes, arguments = POLICIES[one_of("policy", policy, POLICIES)]
    # Match i has the seed after match i - 1, so runs' seeds lie far apart, and above those that measure it.
    own_seed = 2**30 + whole_number("seed", seed, 0) * 1024 % (2**30 - 1025)
    env = ScenarioVecEnv(episodes, scenario=scenario, observation=observation)
    with globals_borrowed(threads=1):  # so that a seed repeats
        model = MaskablePPO(kind, env, seed=own_seed, device="cpu", **arguments)
        model.learn(whole_number("steps", steps, 1))
    return manager_from(model, scenario.rules)
