"""What the managers of a match did, and what to do next (docs/analysis.md)."""

from soccero_agents.analysis.analyses import Analysis, Summary, analyse, analyse_folder, error_per_turn
from soccero_agents.analysis.coach import Coach
from soccero_agents.analysis.loading import load_replay
from soccero_agents.luck import LUCK_VERSION, LuckMeter, without_luck

__all__ = [
    "LUCK_VERSION",
    "Analysis",
    "Coach",
    "LuckMeter",
    "Summary",
    "analyse",
    "analyse_folder",
    "error_per_turn",
    "load_replay",
    "without_luck",
]
