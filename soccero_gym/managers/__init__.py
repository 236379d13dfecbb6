"""Managers: what one is (`protocol`), its name (`spec`), other people's objects (`adapters`), and play (`seats`)."""

from soccero_gym.managers.adapters import FunctionManager
from soccero_gym.managers.models import ModelManager
from soccero_gym.managers.modules import ModuleManager
from soccero_gym.managers.protocol import (
    Manager,
    RandomManager,
    StateManager,
    UnavailableError,
    close,
    name_of,
    refuse_memory,
    remembers,
)
from soccero_gym.managers.seats import Seated, legal_answer, outputs, play
from soccero_gym.managers.spec import ManagerSpec, built_in_names, load_manager, manager_from

__all__ = [
    "FunctionManager",
    "Manager",
    "ManagerSpec",
    "ModelManager",
    "ModuleManager",
    "RandomManager",
    "Seated",
    "StateManager",
    "UnavailableError",
    "built_in_names",
    "close",
    "legal_answer",
    "load_manager",
    "manager_from",
    "name_of",
    "outputs",
    "play",
    "refuse_memory",
    "remembers",
]
