"""Soccero, the dice-and-grid football board game, as reinforcement-learning environments.

Importing the package registers `Soccero/Basic-v0`, `Soccero/Extended-v0`, `Soccero/BasicTactics-v0` and
`Soccero/ExtendedTactics-v0` with Gymnasium.
"""

from soccero_gym.errors import IllegalActionError, InputError, OutOfDiceError
from soccero_gym.game import Game
from soccero_gym.games import Games
from soccero_gym.managers import Manager, load_manager
from soccero_gym.registration import register_environments
from soccero_gym.rules import Board, Rules
from soccero_gym.version import __version__

__all__ = [
    "Board",
    "Game",
    "Games",
    "IllegalActionError",
    "InputError",
    "Manager",
    "OutOfDiceError",
    "Rules",
    "__version__",
    "load_manager",
]

register_environments()
