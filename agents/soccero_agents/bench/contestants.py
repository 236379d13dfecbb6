"""What is measured, and what is compared with what."""

from collections.abc import Callable
from functools import partial

from soccero_agents.bench import ours, peers
from soccero_agents.bench.timing import Step
from soccero_gym.observations.kinds import OBSERVATIONS

OURS = "Soccero"  # begins the name of each of ours
SINGLE = "Soccero, make"
VECTOR = "Soccero, make_vec 1,024"
THREADS = "Soccero, make_vec 1,024, two threads"
LARGE = "Soccero, make_vec 65,536"
SB3 = "Soccero, SB3 VecEnv 1,024"
GAMES = "Soccero, Games 1,024, masks only"
ADAPTOR = "Soccero, OpenSpiel adaptor"
BACKGAMMON = "OpenSpiel backgammon"
SEARCH, MCTX = "Soccero search simulations", "mctx simulations, on Pgx backgammon"
CLONES, SPIEL_CLONES = "Soccero clones", "OpenSpiel clones"
BY_OBSERVATION = {kind: f"{VECTOR}, {kind}" for kind in OBSERVATIONS if kind != "vector"}

# Those whose rates are steps of an environment.
STEPS: dict[str, Callable[[], Step]] = {
    SINGLE: ours.gymnasium_env,
    VECTOR: ours.vector_env,
    THREADS: partial(ours.vector_env, threads=2),
    **{name: partial(ours.vector_env, observation=kind) for kind, name in BY_OBSERVATION.items()},
    LARGE: partial(ours.vector_env, 65536),
    SB3: ours.sb3_env,
    GAMES: ours.batch_of_games,
    ADAPTOR: peers.openspiel_adaptor,
    BACKGAMMON: partial(peers.openspiel_game, "backgammon"),
    "Pgx backgammon, 1,024": partial(peers.pgx_game, "backgammon"),
    "Pgx chess, 1,024": partial(peers.pgx_game, "chess"),
    "PettingZoo connect four": partial(peers.pettingzoo_game, "connect_four_v3"),
    "PettingZoo chess": partial(peers.pettingzoo_game, "chess_v6"),
    "Gymnasium CartPole": partial(ours.gymnasium_env, "CartPole-v1"),
}
OTHERS: dict[str, Callable[[], Step]] = {
    SEARCH: ours.search,
    MCTX: peers.mctx_search,
    CLONES: ours.clones,
    SPIEL_CLONES: peers.openspiel_clones,
    "Soccero arena games": ours.arena_games,
}

# The rate of the first, over that of the second.
RATIOS = {
    "make_vec, against OpenSpiel backgammon": (VECTOR, BACKGAMMON),
    "make, against OpenSpiel backgammon": (SINGLE, BACKGAMMON),
    "the OpenSpiel adaptor, against its backgammon": (ADAPTOR, BACKGAMMON),
    "Games.step with masks, against make_vec": (GAMES, VECTOR),
    "two threads, against one": (THREADS, VECTOR),
    "SB3 VecEnv, against make_vec": (SB3, VECTOR),
    **{f"{kind}, against vector": (name, VECTOR) for kind, name in BY_OBSERVATION.items()},
    "65,536 matches, against 1,024": (LARGE, VECTOR),
    "search, against mctx": (SEARCH, MCTX),
    "cloning, against OpenSpiel backgammon": (CLONES, SPIEL_CLONES),
}
