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
    block: Weight  # the share of a shot that a defender who gets there blocks
    spread: Weight  # less if all its routes are open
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
    "miss": 0.12,
    "ball": 0.06,
    "ground": 0.12,
    "danger": 0.25,
    "danger_range": 13.0,
    "cover": 0.4,
    "carry": 0.9,
    "crowd": 0.05,
    "passing": 0.8,
    "marking": 0.3,
    "stuck": 0.2,
    "choice": 0.15,
    "block": 0.7,
    "spread": 0.5,
    "patience": 0.85,
    "risk": 1.0,
    "turnover": 1.1,
    "press": 0.02,
    "pick_up": 0.85,
    "out": 1.0,
    "shape": 0.001,
    "point": 0.002,
}

# With a lead, only the ball matters, a little more the further it is from the own goal.
STALLING = {**HARD, "goal": 0.0, "miss": 0.5, "ball": 0.4, "ground": 0.1, "danger": 0.0, "risk": 1.5}


def style_record(weights: dict[str, float]) -> Any:
    style = np.zeros(1, STYLE)[0]
    for name in style.dtype.names:
        style[name] = weights[name]
    return style
