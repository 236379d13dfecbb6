"""`save_manager`: from a model that was trained elsewhere to a manager for every command."""

from pathlib import Path
from typing import Any

from stable_baselines3.common.base_class import BaseAlgorithm
from torch import nn

from soccero_agents.folders import is_litter
from soccero_agents.managers.designs import OWN_DESIGN
from soccero_agents.managers.graphs import RESULT_ALONE
from soccero_agents.managers.onnx_file import RETURNS, VALUES
from soccero_agents.managers.saved import CARD, OWN_FILE, write_manager
from soccero_agents.managers.trained import NetworkManager
from soccero_agents.policies.own.export import export
from soccero_agents.policies.own.stock import as_network, setting_of
from soccero_gym import InputError, Rules
from soccero_gym.errors import shown
from soccero_gym.files.models import reading
from soccero_gym.files.text import AnyPath, user_path

UNKNOWN_VALUES = "critic"  # an output that managers leave unread
VALUE_NAMES = {"goals": RETURNS, "shaped": RETURNS, "outcome": VALUES}  # by the reward that was learnt


def save_manager(model: BaseAlgorithm | nn.Module, path: AnyPath, rules: Rules | AnyPath | None = None) -> Path:
    """Save a Stable-Baselines3 model, or a network whose values are expected results, in the folder `path`.

    The manager plays without torch or the model's source, and holds no pickle. A model's rules and its
    `VecNormalize` statistics come from its environment. A manager that is already there is replaced.
    """
    folder = user_path(path)
    if folder.is_file() or (
        folder.is_dir() and not (folder / CARD).is_file() and not all(map(_is_leftover, folder.iterdir()))
    ):
        raise InputError(f"{folder} holds something other than a manager; choose another path")
    if isinstance(model, BaseAlgorithm):
        rules = _checked_rules(rules or setting_of(model, "rules"))
        network = as_network(model, rules)
        reward = setting_of(model, "reward")
        about = {"algorithm": type(model).__name__, "policy": type(model.policy).__name__, "steps": model.num_timesteps}
    elif isinstance(model, nn.Module):
        rules = _checked_rules(rules)
        network = model
        reward = "outcome"
        about = {"policy": type(model).__name__}
    else:
        raise InputError(f"save_manager takes a Stable-Baselines3 model or a network, not {shown(model)}")
    value_name = VALUE_NAMES.get(reward, UNKNOWN_VALUES)
    with reading(about["policy"]):
        manager = NetworkManager(rules, OWN_DESIGN, export(network, rules, value_name), str(path))
    manager.winning = RESULT_ALONE if value_name == VALUES else 0.0
    manager.shaping = float(reward == "shaped")
    write_manager(folder, manager, about)
    return folder


def _is_leftover(path: Path) -> bool:
    """Of a file browser, or of a save that failed."""
    return is_litter(path) or bool(OWN_FILE.fullmatch(path.name))


def _checked_rules(given: Any) -> Rules:
    """Of several rule sets, which share a board, the first."""
    if given is None:
        raise InputError('there is no environment to tell its rules: add, say, rules="basic"')
    return Rules.load(given[0] if isinstance(given, list | tuple) else given)
