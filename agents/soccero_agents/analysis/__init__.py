"""What the dice did to a match (docs/luck.md), what its managers did, and what to do next (docs/analysis.md)."""

from soccero_agents.analysis.adjusting import without_luck
from soccero_agents.analysis.coaching.coach import Coach
from soccero_agents.analysis.folder import Summary, analyse_folder
from soccero_agents.analysis.loading import load_replay
from soccero_agents.analysis.luck import LUCK_VERSION, LuckMeter
from soccero_agents.analysis.match import Analysis, analyse

__all__ = [
    "LUCK_VERSION",
    "Analysis",
    "Coach",
    "LuckMeter",
    "Summary",
    "analyse",
    "analyse_folder",
    "load_replay",
    "without_luck",
]
