"""Our contestants. The environments step at random under the extended rules."""

from typing import Any

import gymnasium
import numpy as np

from soccero_agents.arena import match
from soccero_agents.bench.timing import Step, Stopwatch
from soccero_agents.search import SearchManager
from soccero_gym import Game, Games
from soccero_gym.compiling import Array, kernel

ID, RULES = "Soccero/Extended-v0", "extended"
SEARCHED, SIMULATIONS = 256, 64  # matches at once, and simulations in each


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


def vector_env(matches: int = 1024, **arguments: Any) -> Step:
    env = gymnasium.make_vec(ID, num_envs=matches, **arguments)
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
