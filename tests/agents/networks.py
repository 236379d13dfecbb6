"""Networks such as users write, sound and not."""

import numpy as np
import torch
from torch import nn


class Plain(nn.Module):
    def __init__(self, observation_space, action_space, units=16):
        super().__init__()
        self.body = nn.Sequential(nn.Flatten(), nn.Linear(int(np.prod(observation_space.shape)), units), nn.ReLU())
        self.actor = nn.Linear(units, action_space.n)
        self.critic = nn.Linear(units, 1)

    def forward(self, observations, masks):
        hidden = self.body(observations.float())
        return self.actor(hidden), self.critic(hidden)[:, 0]


class Busy(Plain):
    """It chooses its observation late, masks its own logits, counts batches, and has weights that it never uses."""

    def __init__(self, observation_space, action_space):
        super().__init__(observation_space, action_space)
        self.observation = "grid"
        self.body.extend([nn.BatchNorm1d(16), nn.Dropout(0.1)])
        self.spare = nn.Linear(2, 2)

    def forward(self, observations, masks):
        logits, values = super().forward(observations, masks)
        return logits.masked_fill(~masks, -torch.inf), values


def changed(change):
    """A plain network whose outputs go through `change(logits, values, observations)`."""

    class Changed(Plain):
        def forward(self, observations, masks):
            return change(*super().forward(observations, masks), observations)

    return Changed
