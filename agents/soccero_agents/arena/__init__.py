"""Matches, tournaments, ratings and the score. docs/evaluation.md is the manual."""

from typing import TYPE_CHECKING, Any

from soccero_agents.arena.programs import ProgramManager
from soccero_agents.arena.records import Interval, Pairing, Score, Standing
from soccero_agents.arena.results import Results
from soccero_agents.arena.tournaments import Options, match, tournament

if TYPE_CHECKING:
    from soccero_agents.arena.evaluation import evaluate

__all__ = [
    "Interval",
    "Options",
    "Pairing",
    "ProgramManager",
    "Results",
    "Score",
    "Standing",
    "evaluate",
    "match",
    "tournament",
]


def __getattr__(name: str) -> Any:
    """A match needs nothing of the score, so that is imported when it is asked for."""
    if name != "evaluate":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from soccero_agents.arena.evaluation import evaluate

    return evaluate
