"""The tactics, what each falls back on, and what they think things are worth."""

from typing import Annotated

import numpy as np

from soccero_gym.compiling import Array, Float, record_dtype

# Each tactic, and the one that is played in its place where it does not apply.
_INSTEAD = {
    "shoot": "get open",
    "look for a shot": "dribble",
    "dribble": "shield",
    "shield": "get open",
    "pass forward": "pass back",
    "pass back": "get open",
    "through ball": "pass forward",
    "clear": "pass forward",
    "get open": "make a run",
    "make a run": "keep shape",
    "go for the ball": "get open",
    "tackle": "go for the ball",
    "block": "cover",
    "mark": "cover",
    "cover": "keep shape",
    "keep shape": None,
}
TACTICS = tuple(_INSTEAD)
SHOOT_NOW, LOOK_FOR_A_SHOT, DRIBBLE, SHIELD, PASS_FORWARD, PASS_BACK, THROUGH_BALL, CLEAR_AWAY = range(8)
GET_OPEN, MAKE_A_RUN, GO_FOR_THE_BALL, TACKLE, BLOCK, MARK, COVER, KEEP_SHAPE = range(8, 16)
PLAIN = len(TACTICS)  # what is played where no tactic applies: two dice, the best target, or nothing
INSTEAD = np.array([TACTICS.index(other) if other else PLAIN for other in _INSTEAD.values()])

# Sets of tactics, one bit each.
CARRIES = 1 << LOOK_FOR_A_SHOT | 1 << DRIBBLE | 1 << SHIELD
KICKS = 1 << PASS_FORWARD | 1 << PASS_BACK | 1 << THROUGH_BALL | 1 << CLEAR_AWAY
ERRANDS = 1 << GET_OPEN | 1 << GO_FOR_THE_BALL | 1 << BLOCK | 1 << MARK | 1 << COVER
EVERY_TACTIC = (1 << PLAIN) - 1


class Weights:
    """The unit is a goal. An evolution strategy tuned them in self-play, under both rule sets."""

    goal: Float  # scoring, less the opponent's kick-off
    miss: Float  # the cost of a shot that fails
    ball: Float  # having the ball anywhere, free to carry it
    ground: Float  # more for a whole pitch of progress
    danger: Float  # more for being within a run of a shot
    danger_range: Float  # the squares at which half of that is reached
    angle: Float  # squares added to the way to goal for each column off its middle
    unblocked: Annotated[Array, np.float64, 4]  # the share of a shot that blocks leave, by its open directions
    point_blank: Float  # more of it from just outside the goal area
    direction: Float  # the share that each closed direction takes from a shot that can no longer be blocked
    carry: Float  # a carry yet to be made, against the ball's worth
    crowd: Float  # what each defender near its end takes away
    wall: Float  # what each player directly in its way takes away
    passing: Float  # the share of the receiver's worth that a pass keeps
    marking: Float  # what a marker takes from that
    exposure: Float  # and an opponent who is in line for a tackle on him
    support: Float  # a quick sum over all receivers, against the best two
    stuck: Float  # the share of the ball's worth that is left with no shot, carry or pass
    choice: Float  # the share of the second-best option that counts too
    patience: Float  # the share that is left after the opponent's turn
    risk: Float  # how much a tackle is feared, against its odds
    turnover: Float  # the opponent's ball after one, against any other
    press: Float  # having a tackle ready on the holder
    pick_up: Float  # the share of the ball's worth that is left to a player who must run to it
    race: Float  # each step that a side is nearer to a loose ball
    astray: Float  # each square between a player and his post
    point: Float  # each point left for other players
    spare: Float  # each point left after a carry, to bring help
    free_move: Float  # what a free move must gain, since it gives the opponent one too
    # The posts of defenders, midfielders and forwards.
    post_row: Annotated[Array, np.float64, 3]  # as a share of the pitch, with the ball on the own goal line
    post_follows: Annotated[Array, np.float64, 3]  # rows for each of the ball's
    post_width: Annotated[Array, np.float64, 3]  # against the formation's
    post_slides: Float  # columns for each of the ball's


WEIGHTS = np.zeros(1, record_dtype(Weights))
for _name, _weight in {
    "goal": 0.911,
    "miss": 0.0147,
    "ball": 0.00769,
    "ground": 0.0461,
    "danger": 0.297,
    "danger_range": 10.3,
    "angle": 0.134,
    "unblocked": (0.0, 0.15, 0.736, 1.24),
    "point_blank": 0.41,
    "direction": 0.0319,
    "carry": 1.36,
    "crowd": 0.00537,
    "wall": 0.105,
    "passing": 1.02,
    "marking": 0.136,
    "exposure": 0.287,
    "support": 0.304,
    "stuck": 0.456,
    "choice": 0.432,
    "patience": 0.816,
    "risk": 0.525,
    "turnover": 1.4,
    "press": 0.0153,
    "pick_up": 0.844,
    "race": 0.00102,
    "astray": 0.000232,
    "point": 0.000288,
    "spare": 0.000283,
    "free_move": 0.00266,
    "post_row": (0.0761, 0.301, 0.508),
    "post_follows": (0.074, 0.937, 0.504),
    "post_width": (0.286, 0.557, 0.859),
    "post_slides": 0.288,
}.items():
    WEIGHTS[_name] = _weight
