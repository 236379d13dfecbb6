"""Managers: what they look like, how they are found by name, and how they are asked to decide."""

from soccero_gym.managers.asking import ask
from soccero_gym.managers.finding import built_in_names, load_manager, manager_from
from soccero_gym.managers.kinds import FunctionManager, Manager, RandomManager, StateManager

__all__ = [
    "FunctionManager",
    "Manager",
    "RandomManager",
    "StateManager",
    "ask",
    "built_in_names",
    "load_manager",
    "manager_from",
]
