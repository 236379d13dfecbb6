import gymnasium
import numpy as np
import pytest


@pytest.fixture
def goal_difference():
    """A manager's mean lead at full time. Any illegal action fails the test."""

    def measure(manager, opponent, rules, games=100):
        arguments = {"observation": getattr(manager, "observation", "vector"), "illegal_action": "raise"}
        envs = gymnasium.make_vec("Soccero/Basic-v0", games, rules=rules, opponent=opponent, **arguments)
        (observations, info), rng, leads = envs.reset(seed=10**6), np.random.default_rng(0), np.full(games, np.nan)
        while np.isnan(leads).any():
            actions = manager.act(observations, info["action_mask"].astype(bool), rng)
            observations, _, terminated, _, info = envs.step(actions)
            first = terminated & np.isnan(leads)
            leads[first] = (info["score"][:, 0] - info["score"][:, 1])[first]
        return leads.mean()

    return measure
