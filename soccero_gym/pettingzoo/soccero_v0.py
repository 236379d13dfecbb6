"""Version 0 of the PettingZoo environment, under the names that PettingZoo's own games use."""

from typing import Any

from pettingzoo.utils.wrappers import OrderEnforcingWrapper

from soccero_gym.pettingzoo.aec import SocceroAECEnv as raw_env

__all__ = ["env", "raw_env"]


def env(**arguments: Any) -> OrderEnforcingWrapper[str, Any, Any]:
    """`raw_env` with PettingZoo's check of the order of calls. docs/integrations.md describes the arguments."""
    return OrderEnforcingWrapper(raw_env(**arguments))
