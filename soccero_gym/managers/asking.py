"""The old way to ask, until its users have `Seated`."""

from typing import Any

import numpy as np

from soccero_gym.managers.protocol import refuse_memory, without_torch  # noqa: F401 SHIM
from soccero_gym.managers.seats import Seated
from soccero_gym.states import fresh_copies


def show(manager: Any, rules: Any, copies: Any, rng: Any) -> Any:
    from soccero_gym.games import Games

    refuse_memory(manager, "this")
    return Seated(manager, len(copies)).ask(Games.wrap(rules, copies), np.arange(len(copies)), rng)


def ask(manager: Any, rules: Any, states: Any, streams: Any, rows: Any, rng: Any) -> Any:
    return show(manager, rules, fresh_copies(states, streams, rows), rng)
