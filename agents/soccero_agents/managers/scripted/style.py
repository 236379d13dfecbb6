"""What `hard` and `staller` think things are worth. The unit is a goal."""

from typing import Annotated, Any

import numpy as np

from soccero_gym.compiling import record_dtype

Weight = Annotated[float, np.float64]


class Style:
    goal: Weight  # scoring, less the kick-off that the opponent then has
    miss: Weight  # the cost of a shot that fails
    ball: Weight  # having the ball, anywhere
    ground: Weight  # more for a whole pitch length of progress
    danger: Weight  # more for being within a run of a shot
    danger_range: Weight  # where half of that is reached, in squares
    cover: Weight  # the share of a carry's worth that closed routes at its end take away
    carry: Weight  # a carry yet to be made, against the ball's worth where it is
    crowd: Weight  # the share that each defender near its end takes away
    passing: Weight  # the share of the receiver's worth that a pass keeps
    marking: Weight  # the share of that which a marker takes away
    stuck: Weight  # the share of the ball's worth that is left with no shot, carry or pass
    choice: Weight  # the share of the second-best option that counts too
    block: Weight  # how much the opponent's best block is feared, against its true effect
    second_block: Weight  # the share of a shot with few routes that further defenders take away
    patience: Weight  # the share of the ball's worth that is left after waiting a turn
    risk: Weight  # how much a tackle is feared, against its true odds
    turnover: Weight  # the opponent's ball after one, against any other
    press: Weight  # having a tackle ready on the holder
    pick_up: Weight  # the share of the ball's worth that is left to a player who must run to it
    out: Weight  # the opponent's restart, against his ball in open play
    shape: Weight  # each square that a player is away from his post
    point: Weight  # each point left for other players


STYLE = record_dtype(Style)

# Tuned by an evolution strategy, in games against itself, `medium` and `random` under both rule sets.
HARD = {
    "goal": 0.75,
    "miss": 0.032,
    "ball": 0.012,
    "ground": 0.093,
    "danger": 0.2,
    "danger_range": 10.2,
    "cover": 0.22,
    "carry": 1.3,
    "crowd": 0.0059,
    "passing": 0.68,
    "marking": 0.31,
    "stuck": 0.29,
    "choice": 0.25,
    "block": 0.67,
    "patience": 0.8,
    "risk": 0.44,
    "turnover": 1.3,
    "press": 0.013,
    "pick_up": 0.76,
    "out": 0.94,
    "shape": 0.00035,
    "point": 0.00029,
    "second_block": 0.19,
}

# With a lead, only the ball matters, a little more the further it is from the own goal.
STALLING = {**HARD, "goal": 0.0, "miss": 0.5, "ball": 0.4, "ground": 0.1, "danger": 0.0, "risk": 1.5}


def style_record(weights: dict[str, float]) -> Any:
    style = np.zeros(1, STYLE)[0]
    for name in style.dtype.names:
        style[name] = weights[name]
    return style
