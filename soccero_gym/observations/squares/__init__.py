"""The "squares" observation: a row of features for each action, and then rows about the whole position.

Frozen, like the other observations: saved managers read it.
"""

from soccero_gym.observations.squares.layout import CONTEXT, FEATURES, squares_space
from soccero_gym.observations.squares.writing import write_squares

__all__ = ["CONTEXT", "FEATURES", "squares_space", "write_squares"]
