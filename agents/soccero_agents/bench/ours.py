"""Our environments, stepping at random under the extended rules."""

import time
from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np

from soccero_gym.compiling import Array, kernel

ID = "Soccero/Extended-v0"

Step = Callable[[], tuple[int, float]]  # takes one step, and returns the matches stepped and the seconds that count


@kernel
def _pick(masks: Array, draws: Array, actions: Array) -> None:
    for row in range(len(masks)):
        mask, legal, seen = masks[row], 0, 0
        for action in range(len(mask)):
            legal += mask[action]
        wanted, actions[row] = int(draws[row] * legal), 0
        for action in range(len(mask) if legal else 0):
            seen += mask[action]
            if seen > wanted:
                actions[row] = action
                break


def random_actions(masks: Any, rng: np.random.Generator) -> Array:
    """A uniformly random legal action for each row, or 0 where there is none."""
    masks = np.require(masks, np.int8, ["C", "W"])
    actions = np.empty(len(masks), np.int64)
    _pick(masks, rng.random(len(masks)), actions)
    return actions


def gymnasium_env(env_id: str = ID) -> Step:
    """With the default wrappers. Resets are timed too."""
    env, rng = gymnasium.make(env_id), np.random.default_rng(0)
    info, everything = env.reset(seed=0)[1], np.ones(getattr(env.action_space, "n", 0), np.int8)

    def step() -> tuple[int, float]:
        nonlocal info
        action = int(random_actions(info.get("action_mask", everything)[None], rng)[0])
        start = time.perf_counter()
        _, _, terminated, truncated, info = env.step(action)
        if terminated or truncated:
            info = env.reset()[1]
        return 1, time.perf_counter() - start

    return step


def vector_env(matches: int = 1024, **arguments: Any) -> Step:
    env, rng = gymnasium.make_vec(ID, num_envs=matches, **arguments), np.random.default_rng(0)
    observations, info = env.reset(seed=0)

    def step() -> tuple[int, float]:
        nonlocal observations, info  # kept until the next step returns, as a training loop keeps them
        actions = random_actions(info["action_mask"], rng)
        start = time.perf_counter()
        observations, _, _, _, info = env.step(actions)
        return matches, time.perf_counter() - start

    return step


def sb3_env(matches: int = 1024) -> Step:
    from soccero_gym.sb3 import make_vec_env

    env, rng = make_vec_env(ID, matches, seed=0), np.random.default_rng(0)
    observations: Any = env.reset()
    masks = env.action_masks()

    def step() -> tuple[int, float]:
        nonlocal observations, masks
        actions = random_actions(masks, rng)
        start = time.perf_counter()
        observations, masks = env.step(actions)[0], np.asarray(env.env_method("action_masks"))
        return matches, time.perf_counter() - start

    return step


def copies_of(game: Any) -> Step:
    def step() -> tuple[int, float]:
        start = time.perf_counter()
        for _ in range(100):
            game.clone()
        return 100, time.perf_counter() - start

    return step


def clones() -> Step:
    from soccero_gym import Game, Rules

    game, rng = Game(Rules.extended(), seed=0), np.random.default_rng(0)
    for _ in range(100):
        game.step(rng.choice(game.legal_actions()))
    return copies_of(game)


def arena_games(games: int = 1000) -> Step:
    """Whole games of `medium` against `easy`, ratings included."""
    from soccero_agents.arena import match

    def step() -> tuple[int, float]:
        start = time.perf_counter()
        match("medium", "easy", "extended", games, workers=1)
        return games, time.perf_counter() - start

    return step


def vector_games(games: int = 1000) -> Step:
    """Whole games of random play through `make_vec`."""
    env, rng = gymnasium.make_vec(ID, num_envs=games), np.random.default_rng(0)

    def step() -> tuple[int, float]:
        info, finished, seconds = env.reset(seed=0)[1], 0, 0.0
        while finished < games:
            actions = random_actions(info["action_mask"], rng)
            start = time.perf_counter()
            _, _, terminated, _, info = env.step(actions)
            seconds, finished = seconds + time.perf_counter() - start, finished + int(terminated.sum())
        return finished, seconds

    return step
