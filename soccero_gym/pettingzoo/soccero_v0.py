"""Version 0 of the PettingZoo environment, under the names that PettingZoo's own games use."""

import functools
from typing import Any

from pettingzoo.utils.wrappers import OrderEnforcingWrapper

from soccero_gym.pettingzoo.aec import SocceroAECEnv as raw_env

__all__ = ["env", "raw_env"]


@functools.wraps(raw_env, assigned=("__doc__",), updated=())
def env(*arguments: Any, **keywords: Any) -> OrderEnforcingWrapper[str, Any, Any]:
    return OrderEnforcingWrapper(raw_env(*arguments, **keywords))  # which checks the order of calls
