"""The names of the planes of the "grid" observation, and of the counts in its ledger."""

from soccero_gym.observations.grid import PLANES, ledger_names

__all__ = ["PLANES", "ledger_names"]
