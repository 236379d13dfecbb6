"""What is timed, ours and other people's, and what is compared with what.

Each contestant is driven by its fastest ordinary calls, and a step yields an observation and the legal actions.
"""

import importlib
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import gymnasium
import numpy as np

from soccero_agents.arena import match
from soccero_agents.bench.timing import CPU_CLOCK, Step, Stopwatch
from soccero_agents.search import SearchManager
from soccero_gym import Game, Games
from soccero_gym.compiling import Array
from soccero_gym.observations import OBSERVATIONS

ID, TACTICS_ID, RULES = "Soccero/Extended-v0", "Soccero/ExtendedTactics-v0", "extended"
SEARCHED, SIMULATIONS = 256, 64  # matches at once, and simulations in each


def random_actions(masks: Any, rng: np.random.Generator) -> Array:
    """A uniformly random legal action for each row, chosen in NumPy as a learner would. It is never timed."""
    masks = np.asarray(masks)
    return np.asarray(((1 + rng.random(masks.shape, np.float32)) * masks).argmax(axis=1))


def gymnasium_env(env_id: str = ID) -> Step:
    """With the default wrappers. Resets are timed too."""
    env = gymnasium.make(env_id)
    rng = np.random.default_rng(0)
    info = env.reset(seed=0)[1]
    everything = np.ones(getattr(env.action_space, "n", 0), np.int8)

    def step(stopwatch: Stopwatch) -> int:
        nonlocal info
        action = int(random_actions(info.get("action_mask", everything)[None], rng)[0])
        with stopwatch:
            _, _, terminated, truncated, info = env.step(action)
            if terminated or truncated:
                info = env.reset()[1]
        return 1

    return step


def vector_env(matches: int = 1024, env_id: str = ID, **arguments: Any) -> Step:
    env = gymnasium.make_vec(env_id, num_envs=matches, **arguments)
    rng = np.random.default_rng(0)
    observations, info = env.reset(seed=0)

    def step(stopwatch: Stopwatch) -> int:
        nonlocal observations, info  # kept until the next step returns, as a training loop keeps them
        actions = random_actions(info["action_mask"], rng)
        with stopwatch:
            observations, _, _, _, info = env.step(actions)
        return matches

    return step


def sb3_env(matches: int = 1024) -> Step:
    from soccero_gym.sb3 import make_vec_env

    env = make_vec_env(ID, matches, seed=0)
    rng = np.random.default_rng(0)
    observations: Any = env.reset()
    masks = env.action_masks()

    def step(stopwatch: Stopwatch) -> int:
        nonlocal observations, masks
        actions = random_actions(masks, rng)
        with stopwatch:
            observations = env.step(actions)[0]
            masks = np.asarray(env.env_method("action_masks"))
        return matches

    return step


def batch_of_games(matches: int = 1024) -> Step:
    """`Games.step` for both sides, with masks and new matches, but no observations."""
    games = Games.new(RULES, matches, seed=0)
    rng = np.random.default_rng(0)
    masks = games.action_masks()

    def step(stopwatch: Stopwatch) -> int:
        nonlocal masks
        actions = random_actions(masks, rng)
        with stopwatch:
            games.step(actions)
            if len(over := np.flatnonzero(games.over)):
                games[over] = Games.new(games.rules, len(over), seed=int(rng.integers(2**62)))
            masks = games.action_masks()
        return matches

    return step


def search() -> Step:
    """Simulations, with an evaluator that costs nothing, from positions at every stage of a turn."""
    games = Games.new(RULES, SEARCHED, seed=0)
    rng = np.random.default_rng(0)
    for _ in range(100):
        games.step(random_actions(games.action_masks(), rng))
    logits = np.zeros((SEARCHED, games.rules.board.actions), np.float32)
    values = np.zeros(SEARCHED, np.float32)
    manager = SearchManager(games.rules, lambda leaves: (logits[: len(leaves)], values[: len(leaves)]), SIMULATIONS)

    def step(stopwatch: Stopwatch) -> int:
        with stopwatch:
            manager.analyse(games, rng)
        return SEARCHED * SIMULATIONS

    return step


def copies_of(game: Any) -> Step:
    def step(stopwatch: Stopwatch) -> int:
        with stopwatch:
            for _ in range(100):
                game.clone()
        return 100

    return step


def clones() -> Step:
    game = Game(RULES, seed=0)
    rng = np.random.default_rng(0)
    for _ in range(100):
        game.step(rng.choice(game.legal_actions()))
    return copies_of(game)


def arena_games(games: int = 1000) -> Step:
    """Whole games of `medium` against `easy`, ratings included."""

    def step(stopwatch: Stopwatch) -> int:
        with stopwatch:
            match("medium", "easy", RULES, games, workers=1)
        return games

    return step


def _throw_dice(states: list[Any], rng: np.random.Generator, stopwatch: Stopwatch) -> None:
    """Only applying the outcomes is timed, not listing or choosing them."""
    while states := [state for state in states if state.is_chance_node()]:
        listed = [zip(*state.chance_outcomes(), strict=True) for state in states]
        outcomes = [each[np.searchsorted(np.cumsum(odds[:-1]), rng.random())] for each, odds in listed]
        with stopwatch:
            for state, outcome in zip(states, outcomes):  # noqa: B905 (the check would be timed)
                state.apply_action(outcome)


def openspiel_game(name: str, matches: int = 1, **parameters: Any) -> Step:
    """OpenSpiel has no batch, so one is a loop over its states. Their observations are not even stacked."""
    import pyspiel

    game = pyspiel.load_game(name, parameters)
    rng = np.random.default_rng(0)
    states = [game.new_initial_state() for _ in range(matches)]
    _throw_dice(states, rng, Stopwatch(CPU_CLOCK))
    legal = [state.legal_actions() for state in states]
    everyone = range(matches)

    def step(stopwatch: Stopwatch) -> int:
        actions = [each[int(draw * len(each))] for each, draw in zip(legal, rng.random(matches), strict=True)]
        with stopwatch:
            for row in everyone:
                states[row].apply_action(actions[row])
        for row in [row for row in everyone if states[row].is_terminal()]:
            with stopwatch:
                states[row] = game.new_initial_state()
        _throw_dice(states, rng, stopwatch)
        with stopwatch:
            for row in everyone:
                states[row].observation_tensor()
                legal[row] = states[row].legal_actions()
        return matches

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


OURS = "Soccero"  # begins the name of each of ours
SINGLE = "Soccero, make"
VECTOR = "Soccero, make_vec 1,024"
THREADS = "Soccero, make_vec 1,024, two threads"
LARGE = "Soccero, make_vec 65,536"
SB3 = "Soccero, SB3 VecEnv 1,024"
GAMES = "Soccero, Games 1,024, masks only"
ADAPTOR = "Soccero, OpenSpiel adaptor"
SQUARES, TACTICS = f"{VECTOR}, squares, against medium", f"{VECTOR}, tactics, against medium"
BACKGAMMON, BACKGAMMON_BATCH = "OpenSpiel backgammon", "OpenSpiel backgammon, 1,024"
PGX = "Pgx backgammon, 1,024"
SEARCH, MCTX = "Soccero search simulations", "mctx simulations, on Pgx backgammon"
CLONES, SPIEL_CLONES = "Soccero clones", "OpenSpiel clones"
BY_OBSERVATION = {kind: f"{VECTOR}, {kind}" for kind in OBSERVATIONS if kind != "vector"}

# Those whose rates are steps of an environment.
STEPS: dict[str, Callable[[], Step]] = {
    SINGLE: gymnasium_env,
    VECTOR: vector_env,
    THREADS: partial(vector_env, threads=2),
    **{name: partial(vector_env, observation=kind) for kind, name in BY_OBSERVATION.items()},
    SQUARES: partial(vector_env, observation="squares", opponent="medium-v0"),
    TACTICS: partial(vector_env, env_id=TACTICS_ID, opponent="medium-v0"),
    LARGE: partial(vector_env, 65536),
    SB3: sb3_env,
    GAMES: batch_of_games,
    ADAPTOR: openspiel_adaptor,
    BACKGAMMON: partial(openspiel_game, "backgammon"),
    BACKGAMMON_BATCH: partial(openspiel_game, "backgammon", 1024),
    PGX: partial(pgx_game, "backgammon"),
    "Pgx chess, 1,024": partial(pgx_game, "chess"),
    "PettingZoo connect four": partial(pettingzoo_game, "connect_four_v3"),
    "PettingZoo chess": partial(pettingzoo_game, "chess_v6"),
    "Gymnasium CartPole": partial(gymnasium_env, "CartPole-v1"),
}
OTHERS: dict[str, Callable[[], Step]] = {
    SEARCH: search,
    MCTX: mctx_search,
    CLONES: clones,
    SPIEL_CLONES: openspiel_clones,
    "Soccero arena games": arena_games,
}

# The rate of the first, over that of the second.
RATIOS = {
    "make_vec, against OpenSpiel backgammon": (VECTOR, BACKGAMMON_BATCH),
    "make_vec, against Pgx backgammon": (VECTOR, PGX),
    "make, against OpenSpiel backgammon": (SINGLE, BACKGAMMON),
    "the OpenSpiel adaptor, against its backgammon": (ADAPTOR, BACKGAMMON),
    "Games.step with masks, against make_vec": (GAMES, VECTOR),
    "two threads, against one": (THREADS, VECTOR),
    "SB3 VecEnv, against make_vec": (SB3, VECTOR),
    **{f"{kind}, against vector": (name, VECTOR) for kind, name in BY_OBSERVATION.items()},
    "tactics, against squares": (TACTICS, SQUARES),
    "65,536 matches, against 1,024": (LARGE, VECTOR),
    "search, against mctx": (SEARCH, MCTX),
    "cloning, against OpenSpiel backgammon": (CLONES, SPIEL_CLONES),
}
