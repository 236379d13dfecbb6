"""The settings of a match: switches, numbers, the board and the officials."""

from soccero_gym.rules.board import Board
from soccero_gym.rules.settings import Rules

__all__ = ["Board", "Rules"]
