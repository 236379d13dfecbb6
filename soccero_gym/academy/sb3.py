"""Many episodes of a scenario, as a Stable-Baselines3 `VecEnv`."""

from typing import Any

from soccero_gym.academy.batch import ScenarioBatch, WatchedScenarioBatch
from soccero_gym.envs.batch import Results
from soccero_gym.render import Renderer
from soccero_gym.sb3 import SocceroVecEnv


class ScenarioVecEnv(SocceroVecEnv):
    """A finished episode's `info` has `is_success`, which Stable-Baselines3 logs as the success rate."""

    def __init__(self, n_envs: int, *, render_mode: str | None = None, **arguments: Any) -> None:
        batch = ScenarioBatch(n_envs, **arguments)
        super().__init__(n_envs, rules=batch.rules, observation=batch.observation)
        self._batch, self.scenario = WatchedScenarioBatch(batch), batch.scenario
        self.render_mode, self._renderer = render_mode, Renderer(render_mode, self)

    def _final_info(self, results: Results, row: int) -> dict[str, Any]:
        info = super()._final_info(results, row)
        return {**info, "is_success": info["outcome"] > 0}
