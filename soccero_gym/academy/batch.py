"""Many episodes of one scenario: a `Batch` that starts from its position and stops at its end condition."""

from typing import Any

import numpy as np

from soccero_gym.academy.scenario import Scenario
from soccero_gym.compiling import Array
from soccero_gym.engine.state import STATE
from soccero_gym.envs.batch import Batch
from soccero_gym.errors import InputError, shown
from soccero_gym.files import AnyPath


class ScenarioBatch(Batch):
    """`opponent` replaces the scenario's own, and a `reward` function the payment of 1 for success."""

    ARGUMENT = "argument of a scenario"
    ARGUMENTS = (
        "scenario",
        "opponent",
        "observation",
        "observation_space",
        "observe_rules",
        "reward",
        "illegal_action",
    )

    def __init__(
        self, size: int, *, scenario: Scenario | AnyPath, opponent: Any = None, reward: Any = None, **arguments: Any
    ) -> None:
        if reward is not None and not callable(reward):
            raise InputError(
                f"a scenario pays 1 for success, so its reward can only be a function, not {shown(reward)}"
            )
        self.scenario = Scenario.load(scenario)
        super().__init__(
            size,
            rules=self.scenario.rules,
            opponent=self.scenario.opponent if opponent is None else opponent,
            side="home",
            reward="outcome" if reward is None else reward,
            **arguments,
        )
        self.settings["scenario"] = self.scenario
        self.setup["is_scenario"] = True
        self.setup["ending"] = self.scenario.end.record()
        self.rule_sets.kick_offs = np.frombuffer(bytearray(self.scenario.start), STATE)
        self.states[:] = self.rule_sets.kick_offs

    def info(self, report: tuple[Any, ...], mask: Array | None) -> dict[str, Any]:
        info = super().info(report, mask)
        info["is_success"] = info["outcome"] > 0
        return info

    def info_arrays(self) -> dict[str, Array]:
        arrays = super().info_arrays()
        arrays["is_success"] = arrays["outcome"] > 0
        return arrays
