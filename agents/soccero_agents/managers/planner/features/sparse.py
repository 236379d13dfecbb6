"""Sparse features: a list of those that are not zero, each as its row of the first layer and its weight."""

from typing import Annotated

import numpy as np

from soccero_agents.managers.common.records import padded_dtype
from soccero_agents.managers.planner.features.geometry import in_window
from soccero_agents.managers.planner.features.layout import AROUND_AT, FACTS, PLANES_AT, SPAN
from soccero_gym.compiling import Array, Int64, compiled
from soccero_gym.toolkit import Tables

MAX_FEATURES = 256  # of one position


class Features:
    rows: Annotated[Array, np.int32, MAX_FEATURES]
    weights: Annotated[Array, np.float32, MAX_FEATURES]
    count: Int64
    first_fact: Int64  # the row at which the facts of the position's mode begin


FEATURES = padded_dtype(Features)


@compiled
def plane_row(tables: Tables, plane: int, x: int, y: int) -> int:
    return PLANES_AT + plane * tables.squares + y * tables.width + x


@compiled
def around_row(team: int, dx: int, dy: int) -> int:
    return AROUND_AT + team * SPAN * SPAN + in_window(dx, dy)


@compiled
def start_features(mode: int, features: Features) -> None:
    features.count = 0
    features.first_fact = FACTS * mode


@compiled
def add_row(row: int, weight: float, features: Features) -> None:
    """A weight of zero adds nothing, whatever the row. That spares the callers a branch."""
    count = features.count & (MAX_FEATURES - 1)
    features.rows[count] = row
    features.weights[count] = weight
    features.count = count + (1 if weight != 0 else 0)


@compiled
def add_fact(fact: int, features: Features) -> None:
    add_row(features.first_fact + fact, 1.0, features)


@compiled
def add_facts(first: int, weights: tuple[float, ...], features: Features) -> None:
    row = features.first_fact + first
    for index in range(len(weights)):
        add_row(row + index, weights[index], features)
