"""Waits for its last user to ask `soccero_agents.core.evaluator`."""

from typing import Any

from soccero_agents.core import evaluator
from soccero_gym import Games


def evaluated(evaluate: Any, games: Games) -> Any:
    return evaluator(evaluate, games.rules).for_search(games)
