"""Saved managers that differ as training seeds do, without the training."""

import gymnasium
import torch

from soccero_agents.policies import save_manager
from tests.agents.networks import Plain


def save_seed(folder, rules, seed):
    env = gymnasium.make("Soccero/Basic-v0", rules=rules)
    torch.manual_seed(seed)
    return save_manager(Plain(env.observation_space, env.action_space, units=2), folder, rules)
