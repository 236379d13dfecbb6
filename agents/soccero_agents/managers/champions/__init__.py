"""The trained managers that ship with the package, for each rule set. docs/champions.md says how they were made."""

import hashlib
from pathlib import Path

import numpy as np
import safetensors.numpy

from soccero_agents.managers.networks import REPLIES
from soccero_agents.managers.saved import load_saved_manager
from soccero_agents.managers.trained import NetworkManager
from soccero_gym import Board, InputError, Rules

V1_REPLIES = 8


def champion_v0(rules: Rules) -> NetworkManager:
    """That of the rule set that these rules are nearer to."""
    if keys := Board().differences(rules.board):
        raise InputError(f"champion is for another board (this one differs in {keys[0]}); train a manager for it")
    nearest = rules.changes()[0]
    manager = load_saved_manager(Path(__file__).parent / f"{nearest}-v0", rules, "champion-v0")
    manager.trained_for = Rules.load(nearest)
    return manager


def champion_v1(rules: Rules) -> NetworkManager:
    """The networks of champion-v0, with a look at the opponent's reply."""
    first = champion_v0(rules)
    weights = first.weights | {REPLIES: np.array([V1_REPLIES], np.int64)}
    manager = NetworkManager(rules, first.design, weights, "champion-v1")
    manager.fingerprint = hashlib.sha256(safetensors.numpy.save(weights)).hexdigest()
    manager.winning, manager.trained_for = first.winning, first.trained_for
    return manager
