"""The trained managers that ship with the package, for each rule set. docs/champions.md says how they were made."""

from pathlib import Path

from soccero_agents.managers.saved import load_saved_manager
from soccero_agents.managers.trained import NetworkManager
from soccero_gym import Board, InputError, Rules


def _champion(rules: Rules, version: str) -> NetworkManager:
    """That of the rule set that these rules are nearer to."""
    if keys := Board().differences(rules.board):
        raise InputError(f"champion is for another board (this one differs in {keys[0]}); train a manager for it")
    return load_saved_manager(Path(__file__).parent / f"{rules.changes()[0]}-{version}", rules, f"champion-{version}")


def champion_v0(rules: Rules) -> NetworkManager:
    return _champion(rules, "v0")


def champion_v1(rules: Rules) -> NetworkManager:
    return _champion(rules, "v1")
