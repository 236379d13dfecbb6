"""The environments of a scenario: they start from its position, and stop at its end condition."""

from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium.spaces import Space
from gymnasium.vector import AutoresetMode

from soccero_gym.academy.scenario import Scenario
from soccero_gym.compiling import Array
from soccero_gym.engine.state import STATE
from soccero_gym.envs.arguments import refusing_unknown
from soccero_gym.envs.attributes import BatchEnv, SettingError, given
from soccero_gym.envs.batch import Batch
from soccero_gym.envs.single import SocceroEnv
from soccero_gym.envs.vector import SocceroVectorEnv
from soccero_gym.errors import InputError, shown
from soccero_gym.files import AnyPath
from soccero_gym.games import Games
from soccero_gym.managers import Manager
from soccero_gym.rules import Rules

__all__ = ["ScenarioBatch", "ScenarioEnv", "ScenarioVectorEnv"]

ARGUMENT = "argument of a scenario"


class ScenarioBatch(Batch):
    """`opponent` replaces the scenario's own, and a `reward` function the payment of 1 for success."""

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
        self.starts = np.frombuffer(bytearray(self.scenario.start), STATE)
        self.states[:] = self.starts

    def set_rules(self, rules: Any) -> None:
        raise SettingError("rules cannot be changed in a scenario, which has its own; make another environment")

    def set_starts(self, starts: Any) -> None:
        raise SettingError("starts cannot be changed in a scenario, which has its own; make another environment")

    def _load(self, source: Any, rules: Rules) -> Manager:
        """An opponent that searches plays for the scenario's end, and not for full time."""
        manager: Any = super()._load(source, rules)
        return manager.for_scenario(self.scenario) if hasattr(manager, "for_scenario") else manager

    def info(self, report: tuple[Any, ...], mask: Array | None) -> dict[str, Any]:
        info = super().info(report, mask)
        info["is_success"] = info["outcome"] > 0
        return info

    def info_arrays(self) -> dict[str, Array]:
        arrays = super().info_arrays()
        arrays["is_success"] = arrays["outcome"] > 0
        return arrays


class ScenarioMixin(BatchEnv):
    """Makes any of the environments play a scenario."""

    BATCH = ScenarioBatch

    def _portable(self, name: str, value: Any) -> Any:
        """A scenario goes into a spec as the path of its file, unless it has been changed since."""
        return super()._portable(name, value.file() or value if isinstance(value, Scenario) else value)


class ScenarioEnv(ScenarioMixin, SocceroEnv):
    """The agent plays home in one scenario. Success pays 1, and everything else 0.

    The other arguments are those of `SocceroEnv`.

    Args:
        scenario: A shipped one by name, a file, or a `Scenario`.
        opponent: In place of the scenario's own.
        reward: A function `(before, after, sides)`, in place of the payment for success.

    Example:
        >>> env = gymnasium.make("soccero_gym:Soccero/Academy-v0", scenario="corner", observation="tactics")
    """

    @refusing_unknown(ARGUMENT)
    def __init__(
        self,
        *,
        scenario: Scenario | AnyPath,
        opponent: Any = None,
        actions: str | None = None,
        observation: str | Callable[[Games, Array], Any] = "vector",
        observation_space: Space[Any] | None = None,
        observe_rules: bool | str = False,
        reward: Callable[[Games, Games, Array], Any] | None = None,
        illegal_action: str = "foul",
        render_mode: str | None = None,
    ) -> None:
        self._set_up(**given(locals()))


class ScenarioVectorEnv(ScenarioMixin, SocceroVectorEnv):
    """Many episodes, with the arguments of `ScenarioEnv` and `SocceroVectorEnv`. Episode `i` is seeded `seed + i`."""

    @refusing_unknown(ARGUMENT)
    def __init__(
        self,
        num_envs: int = 1,
        *,
        scenario: Scenario | AnyPath,
        opponent: Any = None,
        actions: str | None = None,
        observation: str | Callable[[Games, Array], Any] = "vector",
        observation_space: Space[Any] | None = None,
        observe_rules: bool | str = False,
        reward: Callable[[Games, Games, Array], Any] | None = None,
        illegal_action: str = "foul",
        render_mode: str | None = None,
        threads: int = 1,
        max_episode_steps: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        copy: bool = True,
        disable_env_checker: bool | None = None,
    ) -> None:
        self._set_up(**given(locals()))
