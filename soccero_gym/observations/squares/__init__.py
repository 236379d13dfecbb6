"""The "squares" observation: a row of features for each action, and then rows about the whole position.

Frozen, like the other observations: saved managers read it.
"""

from soccero_gym.observations.squares.context import write_squares
from soccero_gym.observations.squares.layout import CONTEXT, FEATURES, squares_space

__all__ = ["CONTEXT", "FEATURES", "squares_space", "write_squares"]
