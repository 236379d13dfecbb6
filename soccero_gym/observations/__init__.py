"""What an agent is shown of a match: the spaces, the names of the entries, and the rules appended."""

from soccero_gym.observations.grid import PLANES, ledger_names
from soccero_gym.observations.kinds import OBSERVATIONS, observation_space
from soccero_gym.observations.vector import vector_names
from soccero_gym.observations.with_rules import COUNTS, SIZES, SWITCHES, WithRules

__all__ = [
    "COUNTS",
    "OBSERVATIONS",
    "PLANES",
    "SIZES",
    "SWITCHES",
    "WithRules",
    "ledger_names",
    "observation_space",
    "vector_names",
]
