"""The Gymnasium environments of a scenario. docs/academy.md describes the arguments."""

from typing import Any

from gymnasium.vector import AutoresetMode

from soccero_gym.academy.batch import ScenarioBatch, WatchedScenarioBatch
from soccero_gym.compiling import Array
from soccero_gym.envs.batch import Results
from soccero_gym.envs.single import SocceroEnv
from soccero_gym.envs.vector import SocceroVectorEnv
from soccero_gym.render import Renderer


class ScenarioEnv(SocceroEnv):
    """The agent plays home. Success pays 1, and everything else 0."""

    def __init__(self, *, render_mode: str | None = None, **arguments: Any) -> None:
        batch = ScenarioBatch(1, **arguments)
        super().__init__(rules=batch.rules, observation=batch.observation)
        self._batch, self.scenario = WatchedScenarioBatch(batch), batch.scenario
        self.render_mode, self._renderer = render_mode, Renderer(render_mode, self)

    def _unpack(self, results: Results) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        observation, reward, terminated, truncated, info = super()._unpack(results)
        return observation, reward, terminated, truncated, {**info, "is_success": info["outcome"] > 0}


class ScenarioVectorEnv(SocceroVectorEnv):
    """Episode `i` plays as a single environment seeded `seed + i`."""

    def __init__(
        self,
        num_envs: int = 1,
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        copy: bool = True,
        render_mode: str | None = None,
        **arguments: Any,
    ) -> None:
        batch = ScenarioBatch(num_envs, **arguments)
        like: dict[str, Any] = {"rules": batch.rules, "observation": batch.observation}
        super().__init__(num_envs, autoreset_mode=autoreset_mode, copy=copy, **like)
        self._batch, self.scenario = WatchedScenarioBatch(batch), batch.scenario
        self.render_mode, self._renderer = render_mode, Renderer(render_mode, self)

    def _info(self, results: Results, present: Array | bool = True) -> dict[str, Any]:
        info = super()._info(results, present)
        return {**info, "is_success": info["outcome"] > 0, "_is_success": info["_outcome"].copy()}
