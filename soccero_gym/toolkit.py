"""All that a compiled manager may use of the engine: its records, its names, and the rules that it can ask.

Managers import from here, and never from the engine's files, which may be rearranged.
"""

from soccero_gym.engine import events
from soccero_gym.engine.actions import forbid_all, is_legal, list_legal, nearest_legal, next_legal
from soccero_gym.engine.ball import is_deflection, play_ball
from soccero_gym.engine.board import (
    distance,
    in_frame,
    in_line,
    in_zone,
    is_on_goal_line,
    pitch_square_beside,
    row_in_frame,
    sign,
    square_at,
    squared_distance,
    step_towards,
    x_of,
    y_of,
)
from soccero_gym.engine.dice import STREAM_STEP, below, scramble
from soccero_gym.engine.free_moves import (
    allow_places,
    count_placed,
    finish_free_moves,
    free_moves_left,
    next_to_place,
    place,
)
from soccero_gym.engine.moves import move, reach_decision
from soccero_gym.engine.names import (
    AIM,
    ANNOUNCED_SHOT,
    AWAY,
    BORDER,
    BUTTONS,
    CORNER,
    DECLARE,
    DIRECT,
    DONE,
    FAR_GOAL,
    FAR_GOAL_AREA,
    FAR_PENALTY_AREA,
    GOAL_KICK,
    HANDS,
    HEAD,
    HEADED_BALL,
    HEADER,
    HOME,
    KICK,
    LIFT,
    MAX_TEAM,
    NOBODY,
    NOWHERE,
    ONE,
    ONE_DIE,
    OPEN_PLAY,
    OVER,
    OWN_GOAL_AREA,
    OWN_PENALTY_AREA,
    PENALTY,
    PLACE,
    RUN,
    SELECT,
    SHOOT,
    SHOOTING_RANGE,
    SPOT,
    SQUARE_MASK,
    TAKEN_OFF,
    TAKER,
    THROW_IN,
    TURN_OVER,
    TWO,
    TWO_DICE,
)
from soccero_gym.engine.players import (
    count_at,
    holds_ball,
    is_beside_teammate,
    is_empty,
    is_keeper,
    is_keeper_at_home,
    keeper_of,
    move_player,
    nearest_field_player,
    player_at,
    side_of,
    toggle_occupied,
)
from soccero_gym.engine.possession import is_barred, offside_line, offside_players
from soccero_gym.engine.restarts import corner_flag
from soccero_gym.engine.routes import BLOCKED, CLEAR, judge_route, judge_shot, keeper_reaches_out
from soccero_gym.engine.running import can_pass_over, can_reach_holder, may_carry, may_tackle, run_to
from soccero_gym.engine.state import STATE, State
from soccero_gym.engine.tables import Tables
from soccero_gym.engine.tackling import tackle
from soccero_gym.engine.targets import allow_targets
from soccero_gym.engine.whistle import end_turn
from soccero_gym.observations.threats import reach_of, two_dice_reach
from soccero_gym.observations.vector import MATCH_AT, write_stage
from soccero_gym.rewards import potential
from soccero_gym.rules.compile import tables_of

__all__ = [  # noqa: RUF022
    # The records: one match, and its rules.
    "State", "STATE", "Tables", "tables_of",
    # Sides, players and squares.
    "HOME", "AWAY", "MAX_TEAM", "NOBODY", "NOWHERE", "TAKEN_OFF", "SQUARE_MASK",
    # Phases.
    "DECLARE", "SELECT", "RUN", "AIM", "HEADER", "SPOT", "TAKER", "LIFT", "PLACE", "OVER", "TURN_OVER",
    # Buttons.
    "BUTTONS", "ONE", "TWO", "SHOOT", "HANDS", "KICK", "HEAD", "DONE",
    # What the points were rolled for.
    "ONE_DIE", "TWO_DICE", "ANNOUNCED_SHOT", "HEADED_BALL",
    # Restarts.
    "OPEN_PLAY", "GOAL_KICK", "CORNER", "THROW_IN", "DIRECT", "PENALTY",
    # Zones.
    "BORDER", "FAR_GOAL", "OWN_GOAL_AREA", "FAR_GOAL_AREA", "OWN_PENALTY_AREA", "FAR_PENALTY_AREA", "SHOOTING_RANGE",
    # Geometry.
    "x_of", "y_of", "square_at", "in_frame", "row_in_frame", "in_zone", "is_on_goal_line", "pitch_square_beside",
    "corner_flag", "distance", "squared_distance", "in_line", "step_towards", "sign",
    # Who stands where.
    "side_of", "keeper_of", "is_keeper", "is_keeper_at_home", "player_at", "count_at", "is_empty", "holds_ball",
    "nearest_field_player",
    # What is legal.
    "is_legal", "next_legal", "nearest_legal", "list_legal",
    # Asking the rules of runs and tackles.
    "can_pass_over", "is_beside_teammate", "may_carry", "may_tackle", "can_reach_holder",
    # Asking the rules of the ball.
    "judge_route", "judge_shot", "keeper_reaches_out", "BLOCKED", "CLEAR",
    "is_deflection", "is_barred", "offside_line", "offside_players",
    # Asking the rules of free moves.
    "free_moves_left", "count_placed", "next_to_place",
    # Playing a whole move on a copy, and reading what happened.
    "move", "events",
    # Playing part of a move on a copy. These check nothing, and `reach_decision` completes them.
    "run_to", "tackle", "play_ball", "place", "finish_free_moves", "end_turn", "reach_decision",
    # Setting up a copy.
    "move_player", "toggle_occupied", "forbid_all", "allow_targets", "allow_places",
    # Random streams.
    "STREAM_STEP", "scramble", "below",
    # Shared with the observations and the rewards.
    "MATCH_AT", "write_stage", "reach_of", "two_dice_reach", "potential",
]  # fmt: skip
