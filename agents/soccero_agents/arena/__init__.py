"""Matches, tournaments and ratings. docs/evaluation.md is the manual."""

from soccero_agents.arena.entrants import ProgramManager
from soccero_agents.arena.evaluation import evaluate
from soccero_agents.arena.events import match, tournament
from soccero_agents.arena.results import Results

__all__ = ["ProgramManager", "Results", "evaluate", "match", "tournament"]
