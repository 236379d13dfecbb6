"""Both sides as PettingZoo agents: `from soccero_gym.pettingzoo import soccero_v0`."""

from soccero_gym.errors import require_extra

__all__ = ["soccero_v0"]

require_extra("pettingzoo", "pettingzoo")
