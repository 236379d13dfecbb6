"""Many matches in one process, as a Stable-Baselines3 `VecEnv`."""

import time
from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np

from soccero_gym.errors import InputError, one_of, require_extra

require_extra("train", "stable_baselines3")

from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvStepReturn

from soccero_gym.compiling import Array
from soccero_gym.envs.batch import Batch, Results, refuse_unknown
from soccero_gym.envs.stepping import FULL_TIME, GOALS_AGAINST, GOALS_FOR, ILLEGAL, RESULT, REWARD
from soccero_gym.game import Game
from soccero_gym.render import Renderer
from soccero_gym.seeds import checked_seed
from soccero_gym.states import action_masks, as_games, take


class BatchVecEnv(VecEnv):
    """The attribute and method calls of a `VecEnv` whose matches are one object, not many."""

    render_mode: str | None = None
    PER_MATCH = ("action_masks", "game", "side")  # these give an entry a match

    def _per_match(self, name: str, value: Any, indices: VecEnvIndices) -> Any:
        if name not in self.PER_MATCH:
            return [value for _ in self._get_indices(indices)]
        return value if indices is None else [value[index] for index in self._get_indices(indices)]

    def _require_all(self, indices: VecEnvIndices) -> None:
        if indices is not None and sorted(self._get_indices(indices)) != list(range(self.num_envs)):
            raise InputError("the matches share one environment: leave out indices to change them all")

    def has_attr(self, attr_name: str) -> bool:
        return hasattr(type(self), attr_name) or attr_name in vars(self)

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        value = getattr(self, attr_name)
        return list(self._per_match("" if callable(value) else attr_name, value, indices))

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        self._require_all(indices)
        setattr(self, attr_name, value)

    def env_method(self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any) -> Any:
        """The masks of all matches come as one array, whose rows are the entries."""
        if method_name not in self.PER_MATCH:
            self._require_all(indices)
        return self._per_match(method_name, getattr(self, method_name)(*args, **kwargs), indices)

    def env_is_wrapped(self, wrapper_class: type[Any], indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def close(self) -> None:
        """Nothing to release, unless a subclass has."""


class SocceroVecEnv(BatchVecEnv):
    """A finished match restarts in the same step. Its `info` then has `terminal_observation`, `score` and `episode`."""

    def __init__(self, n_envs: int, *, threads: int = 1, render_mode: str | None = None, **arguments: Any) -> None:
        refuse_unknown(arguments, "threads")
        self._batch = batch = Batch(n_envs, threads, **arguments)
        self.render_mode, self._renderer = render_mode, Renderer(render_mode, self)
        self.rules = batch.rules
        super().__init__(batch.size, batch.observation_space, batch.action_space)
        self._shape = (batch.size, *batch.observation_space.shape)
        self._blank_infos = [{"TimeLimit.truncated": False}] * batch.size
        self._started = time.time()
        self._masks: Array | None = None
        self.seed(checked_seed(None))

    @property
    def game(self) -> list[Game]:
        """A copy of each match."""
        return as_games(self.rules, take(self._batch.states, self._batch.everyone))

    @property
    def side(self) -> list[int]:
        return list(self._batch.seats["side"].tolist())

    def set_opponent(self, opponent: Any) -> None:
        """Change the opponent, in each match from its next reset."""
        self._batch.set_opponent(opponent)

    def action_masks(self) -> Array:
        """Those that the last step wrote are handed out once; after that they are made anew."""
        masks, self._masks = self._masks, None
        return action_masks(self.rules, self._batch.states) if masks is None else masks.view(bool)

    def reset(self) -> Array:
        batch = self._batch
        if self._seeds[0] is not None:
            batch.seed(batch.everyone, [checked_seed(seed) for seed in self._seeds])
        self._reset_seeds()
        self._reset_options()
        results = batch.new_results()
        batch.restart(batch.everyone, results)
        self._masks = results.masks
        return results.observations.reshape(self._shape)

    def step_wait(self) -> VecEnvStepReturn:
        batch = self._batch
        if not batch.ready:
            raise gymnasium.error.ResetNeeded("No match is in progress: call reset().")
        results = batch.new_results()
        batch.play(batch.everyone, batch.checked(self._actions, batch.everyone), results)
        rewards, dones = results.report[REWARD].astype(np.float32), results.report[FULL_TIME] > 0
        infos: list[dict[str, Any]] = list(map(dict.copy, self._blank_infos))
        for row in np.flatnonzero(results.report[ILLEGAL]).tolist():
            infos[row]["illegal_action"] = True
            if not batch.warned:
                batch.warn_of_illegal_action()
        if len(finished := np.flatnonzero(dones)):
            for row in finished.tolist():
                infos[row].update(self._final_info(results, row))
            batch.restart(finished, results)
        self._masks = results.masks
        return results.observations.reshape(self._shape), rewards, dones, infos

    def _final_info(self, results: Results, row: int) -> dict[str, Any]:
        seat, report = self._batch.seats[row], results.report[:, row].tolist()
        return {
            "terminal_observation": results.observations[row].reshape(self._shape[1:]).copy(),
            "score": (int(report[GOALS_FOR]), int(report[GOALS_AGAINST])),
            "outcome": int(report[RESULT]),
            "episode": {"r": float(seat["standing"]), "l": int(seat["steps"]), "t": time.time() - self._started},
        }

    def get_images(self) -> Sequence[Any]:
        return self._renderer.render_all(self.game)

    def render(self, mode: str | None = None) -> Any:
        """Every match, tiled in one picture or as text one below the other. The window shows the first."""
        if self.render_mode in (None, "rgb_array"):
            return super().render(mode)
        frames = self.get_images()
        return None if self.render_mode == "human" else "\n\n".join(frames)

    def close(self) -> None:
        self._renderer.close()
        self._batch.close()


def make_vec_env(env_id: str, n_envs: int = 1, seed: int | None = None, **arguments: Any) -> SocceroVecEnv:
    """Takes the arguments of `gymnasium.make`, and `threads`."""
    ours = [name for name, spec in gymnasium.registry.items() if spec.namespace == "Soccero"]
    own = gymnasium.spec(one_of("environment", env_id, ours)).kwargs
    kind = SocceroVecEnv
    if "scenario" in own:
        from soccero_gym.academy.sb3 import ScenarioVecEnv  # which extends this module

        kind = ScenarioVecEnv
    env = kind(n_envs, **{**own, **arguments})
    env.seed(checked_seed(seed))
    return env
