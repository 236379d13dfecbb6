"""Other people's contestants, by their fastest ordinary calls. A step yields an observation and the legal actions."""

import importlib
import warnings
from typing import Any

import numpy as np

from soccero_agents.bench.ours import RULES, SEARCHED, SIMULATIONS, copies_of, random_actions
from soccero_agents.bench.timing import CPU_CLOCK, Step, Stopwatch


def _throw_dice(state: Any, rng: np.random.Generator, stopwatch: Stopwatch) -> None:
    """Only applying the outcomes is timed, not listing or choosing them."""
    while state.is_chance_node():
        outcomes, odds = zip(*state.chance_outcomes(), strict=True)
        outcome = outcomes[np.searchsorted(np.cumsum(odds[:-1]), rng.random())]
        with stopwatch:
            state.apply_action(outcome)


def openspiel_game(name: str, **parameters: Any) -> Step:
    import pyspiel

    game = pyspiel.load_game(name, parameters)
    rng = np.random.default_rng(0)
    state = game.new_initial_state()
    _throw_dice(state, rng, Stopwatch(CPU_CLOCK))
    legal = state.legal_actions()

    def step(stopwatch: Stopwatch) -> int:
        nonlocal state, legal
        action = legal[rng.integers(len(legal))]
        with stopwatch:
            state.apply_action(action)
        _throw_dice(state, rng, stopwatch)
        if state.is_terminal():
            with stopwatch:
                state = game.new_initial_state()
            _throw_dice(state, rng, stopwatch)
        with stopwatch:
            state.observation_tensor()
            legal = state.legal_actions()
        return 1

    return step


def openspiel_adaptor() -> Step:
    """Soccero, through the very calls that backgammon gets."""
    importlib.import_module("soccero_gym.openspiel")
    return openspiel_game("python_soccero", rules=RULES)


def openspiel_clones() -> Step:
    import pyspiel

    state = pyspiel.load_game("backgammon").new_initial_state()
    rng = np.random.default_rng(0)
    while len(state.history()) < 100:
        state.apply_action(rng.choice(state.legal_actions()))
    return copies_of(state)


def _pgx_batch(name: str, batch: int) -> tuple[Any, Any, Any]:
    """JAX on the processor, the environment, and that many new games."""
    import jax
    import pgx

    jax.config.update("jax_platforms", "cpu")
    env = pgx.make(name)
    return jax, env, jax.jit(jax.vmap(env.init))(jax.random.split(jax.random.PRNGKey(0), batch))


def pgx_game(name: str, batch: int = 1024) -> Step:
    from pgx.experimental import auto_reset

    jax, env, state = _pgx_batch(name, batch)
    rng = np.random.default_rng(0)
    advance = jax.jit(jax.vmap(auto_reset(env.step, env.init)))

    def step(stopwatch: Stopwatch) -> int:
        nonlocal state
        actions = jax.numpy.asarray(random_actions(state.legal_action_mask, rng), "int32")
        keys = jax.block_until_ready(jax.random.split(jax.random.PRNGKey(rng.integers(2**31)), batch))
        with stopwatch:
            state = jax.block_until_ready(advance(state, actions, keys))
        return batch

    return step


def mctx_search() -> Step:
    """Gumbel search on Pgx's backgammon, compiled whole, with an evaluator that costs nothing."""
    import mctx

    jax, env, roots = _pgx_batch("backgammon", SEARCHED)
    values = jax.numpy.zeros(SEARCHED)

    def logits_of(state: Any) -> Any:
        return jax.numpy.where(state.legal_action_mask, 0.0, -1e9)

    def simulate(parameters: None, key: Any, actions: Any, state: Any) -> tuple[Any, Any]:
        after = jax.vmap(env.step)(state, actions, jax.random.split(key, SEARCHED))
        rewards = after.rewards[jax.numpy.arange(SEARCHED), state.current_player]
        discounts = jax.numpy.where(after.current_player == state.current_player, 1.0, -1.0) * ~after.terminated
        output = mctx.RecurrentFnOutput(reward=rewards, discount=discounts, prior_logits=logits_of(after), value=values)
        return output, after

    @jax.jit
    def analyse(key: Any, state: Any) -> Any:
        root = mctx.RootFnOutput(prior_logits=logits_of(state), value=values, embedding=state)
        return mctx.gumbel_muzero_policy(
            None, key, root, simulate, SIMULATIONS, ~state.legal_action_mask
        ).action_weights

    def step(stopwatch: Stopwatch) -> int:
        with stopwatch:
            jax.block_until_ready(analyse(jax.random.PRNGKey(0), roots))
        return SEARCHED * SIMULATIONS

    return step


def pettingzoo_game(module: str) -> Step:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)
        env = importlib.import_module(f"pettingzoo.classic.{module}").env()
    rng = np.random.default_rng(0)
    env.reset(seed=0)
    observation = env.last()[0]

    def step(stopwatch: Stopwatch) -> int:
        nonlocal observation
        action = int(random_actions(observation["action_mask"][None], rng)[0])
        with stopwatch:
            env.step(action)
            observation, _, terminated, truncated, _ = env.last()
            if terminated or truncated:
                env.reset()
                observation = env.last()[0]
        return 1

    return step
