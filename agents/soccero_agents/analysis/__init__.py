"""What the dice did to a match. docs/luck.md is the manual."""

from soccero_agents.analysis.adjusting import without_luck
from soccero_agents.analysis.luck import LUCK_VERSION, LuckMeter

__all__ = ["LUCK_VERSION", "LuckMeter", "without_luck"]
