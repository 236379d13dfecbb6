"""Figures to publish: the score, held-out rules, methods side by side, and the tracks."""

from soccero_agents.arena import evaluate
from soccero_agents.benchmark.comparing import Comparison, compare
from soccero_agents.benchmark.held_out import HeldOut, evaluate_held_out
from soccero_agents.benchmark.tracks import TRACKS, Entry, check_entry, make_entry, scoreboard

__all__ = [
    "TRACKS",
    "Comparison",
    "Entry",
    "HeldOut",
    "check_entry",
    "compare",
    "evaluate",
    "evaluate_held_out",
    "make_entry",
    "scoreboard",
]
