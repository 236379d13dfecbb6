"""The standard benchmark: a manager against the frozen ladder, on fixed seeds."""

from typing import Any, Unpack

from soccero_agents.arena.events import Options, make_plan, run_plan
from soccero_agents.arena.results import Results
from soccero_gym import Rules
from soccero_gym.files.text import AnyPath

LADDER = ("random-v0", "easy-v0", "medium-v0", "hard-v0", "staller-v0")
BENCHMARK_GAMES, BENCHMARK_SEED = 400, 1


def evaluate(manager: Any, rules: Rules | AnyPath, games: int = BENCHMARK_GAMES, **options: Unpack[Options]) -> Results:
    """The manager against each rung of the frozen ladder, on fixed seeds."""
    plan = make_plan("evaluation", [manager, *LADDER], rules, games, BENCHMARK_SEED, options)
    return run_plan(plan, "evaluation", options)
