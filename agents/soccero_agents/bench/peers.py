"""Other environments, stepping at random. Each step yields an observation and a mask."""

import importlib
import time
import warnings
from typing import Any

import numpy as np

from soccero_agents.bench.ours import Step, copies_of, random_actions


def _throw_dice(state: Any, rng: np.random.Generator) -> float:
    """Only applying the outcomes is timed, not listing or choosing them."""
    seconds = 0.0
    while state.is_chance_node():
        outcomes, odds = zip(*state.chance_outcomes(), strict=True)
        outcome, start = outcomes[np.searchsorted(np.cumsum(odds[:-1]), rng.random())], time.perf_counter()
        state.apply_action(outcome)
        seconds += time.perf_counter() - start
    return seconds


def openspiel_backgammon() -> Step:
    import pyspiel

    game, rng = pyspiel.load_game("backgammon"), np.random.default_rng(0)
    state = game.new_initial_state()
    _throw_dice(state, rng)

    def step() -> tuple[int, float]:
        nonlocal state
        legal = state.legal_actions()
        action, start = legal[rng.integers(len(legal))], time.perf_counter()
        state.apply_action(action)
        if state.is_terminal():
            state = game.new_initial_state()
        seconds = time.perf_counter() - start + _throw_dice(state, rng)
        start = time.perf_counter()
        state.observation_tensor()
        state.legal_actions_mask()
        return 1, seconds + time.perf_counter() - start

    return step


def openspiel_clones() -> Step:
    import pyspiel

    state, rng = pyspiel.load_game("backgammon").new_initial_state(), np.random.default_rng(0)
    while len(state.history()) < 100:
        state.apply_action(rng.choice(state.legal_actions()))
    return copies_of(state)


def pgx_game(name: str, batch: int = 1024) -> Step:
    import jax
    import pgx
    from pgx.experimental import auto_reset

    jax.config.update("jax_platforms", "cpu")
    env, rng = pgx.make(name), np.random.default_rng(0)
    advance = jax.jit(jax.vmap(auto_reset(env.step, env.init)))
    state = jax.jit(jax.vmap(env.init))(jax.random.split(jax.random.PRNGKey(0), batch))

    def step() -> tuple[int, float]:
        nonlocal state
        actions = jax.numpy.asarray(random_actions(state.legal_action_mask, rng), "int32")
        keys = jax.block_until_ready(jax.random.split(jax.random.PRNGKey(rng.integers(2**31)), batch))
        start = time.perf_counter()
        state = jax.block_until_ready(advance(state, actions, keys))
        return batch, time.perf_counter() - start

    return step


def pettingzoo_game(module: str) -> Step:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)
        env, rng = importlib.import_module(f"pettingzoo.classic.{module}").env(), np.random.default_rng(0)
    env.reset(seed=0)
    observation = env.last()[0]

    def step() -> tuple[int, float]:
        nonlocal observation
        action = int(random_actions(observation["action_mask"][None], rng)[0])
        start = time.perf_counter()
        env.step(action)
        observation, _, terminated, truncated, _ = env.last()
        if terminated or truncated:
            env.reset()
            observation = env.last()[0]
        return 1, time.perf_counter() - start

    return step
