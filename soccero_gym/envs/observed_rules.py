"""The names of what `observe_rules` appends to an observation."""

from soccero_gym.observations import COUNTS, SIZES, SWITCHES

__all__ = ["COUNTS", "SIZES", "SWITCHES"]
