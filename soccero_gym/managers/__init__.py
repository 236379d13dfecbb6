"""Managers: what they look like, how they are found by name, and how they are asked to decide."""

from soccero_gym.managers.asking import ask
from soccero_gym.managers.finding import built_in_names, load_manager, manager_from
from soccero_gym.managers.functions import FunctionManager
from soccero_gym.managers.kinds import Manager, RandomManager, StateManager
from soccero_gym.managers.models import ModelManager

__all__ = [
    "FunctionManager",
    "Manager",
    "ModelManager",
    "RandomManager",
    "StateManager",
    "ask",
    "built_in_names",
    "load_manager",
    "manager_from",
]
