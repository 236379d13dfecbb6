"""What the trainer needs to know of a design."""

from dataclasses import dataclass
from typing import Any, ClassVar

from soccero_agents.managers.common.design import Weights
from soccero_agents.managers.common.objective import Objective
from soccero_agents.policies.common.rollouts import TwoSeatBuffer
from soccero_agents.policies.common.self_play import SelfPlayEnv, Setup


@dataclass
class Recipe:
    """The parts of PPO that a design replaces. Its policy's tensors are the weights that are trained."""

    env: ClassVar[type[SelfPlayEnv]] = SelfPlayEnv
    buffer: ClassVar[type[TwoSeatBuffer]] = TwoSeatBuffer
    policy: ClassVar[Any]
    uses_masks: ClassVar[bool] = False  # otherwise the observation says which actions are legal

    setup: Setup

    def policy_arguments(self) -> dict[str, Any]:
        return {"setup": self.setup}

    def fixed_tensors(self, objective: Objective) -> Weights:
        """Those of the policy's tensors that are not learnt, but follow from the objective."""
        return {}

    def prepare_rollout(self, env: Any, policy: Any, average: Weights, steps: int) -> None:
        """For the matches of one shard, given the running average of the weights."""

    def export(self, policy: Any, weights: Weights) -> Weights:
        """What the design's `Network` is made from, given values for the policy's tensors."""
        return weights
