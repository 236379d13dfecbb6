"""The trained managers that ship with the package, one for each rule set. docs/champions.md says how they were made."""

from pathlib import Path

from soccero_agents.managers.saved import load_saved_manager
from soccero_agents.managers.trained import NetworkManager
from soccero_gym import Board, InputError, Rules


def champion(rules: Rules) -> NetworkManager:
    """The champion of the rule set that these rules are nearer to."""
    if keys := Board().differences(rules.board):
        raise InputError(f"champion is for another board (this one differs in {keys[0]}); train a manager for it")
    return load_saved_manager(Path(__file__).parent / f"{rules.changes()[0]}-v0", rules, "champion-v0")
