"""What the dice did to a match, and results without it (docs/luck.md).

It compiles code and loads models of its own, so import it only where luck is asked for.
"""

from soccero_agents.luck.meter import LUCK_VERSION, LuckMeter, without_luck

__all__ = ["LUCK_VERSION", "LuckMeter", "without_luck"]
