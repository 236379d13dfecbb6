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
    carry: Weight  # the share of the ball's worth that a carry yet to be made has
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

HARD = {
    "goal": 0.75,
    "miss": 0.0478,
    "ball": 0.0144,
    "ground": 0.103,
    "danger": 0.19,
    "danger_range": 10.8,
    "cover": 0.276,
    "carry": 1.22,
    "crowd": 0.00849,
    "passing": 0.733,
    "marking": 0.278,
    "stuck": 0.349,
    "choice": 0.156,
    "block": 0.6,
    "patience": 0.807,
    "risk": 0.432,
    "turnover": 1.04,
    "press": 0.0137,
    "pick_up": 0.757,
    "out": 0.756,
    "shape": 0.000321,
    "point": 0.000565,
    "second_block": 0.2,
}

# With a lead, only the ball matters, a little more the further it is from the own goal.
STALLING = {**HARD, "goal": 0.0, "miss": 0.5, "ball": 0.4, "ground": 0.1, "danger": 0.0, "risk": 1.5}


def style_record(weights: dict[str, float]) -> Any:
    style = np.zeros(1, STYLE)[0]
    for name in style.dtype.names:
        style[name] = weights[name]
    return style
