"""The "tactics" observation: how the match stands, and then what each tactic would do here."""

import math

import numpy as np
from gymnasium import spaces

from soccero_gym.compiling import Array, compiled, on_stack
from soccero_gym.engine.board import row_in_frame, x_of
from soccero_gym.engine.names import AIM, DECLARE, HEADER, LIFT, ONE_DIE, OPEN_PLAY, PLACE, SELECT
from soccero_gym.engine.players import holds_ball, keeper_of
from soccero_gym.engine.running import may_carry
from soccero_gym.engine.state import State
from soccero_gym.engine.tables import Tables
from soccero_gym.rules import Board
from soccero_gym.tactics.judging import (
    GROUND,
    PASSES,
    POSSESSION,
    SHOT,
    SKETCH,
    TACKLE_CHANCE,
    WORTH,
    Sketch,
    applies,
)
from soccero_gym.tactics.names import EVERY_TACTIC, PLAIN, TACTICS, WEIGHTS, Weights
from soccero_gym.tactics.playing import has_choice, stand_in, survey

_STAGE = ("declare", "select", "aim", "header", "free_moves", "restart", "one_die", "points", "may_carry", "in_air")
_MATCH = ("lead", "leader", "half_ending", "last_turn", "match_ending", "time_wasting")
_BALL = ("own_ball", "opponent_ball", "ball_row", "ball_wide", "own_behind_ball", "opponents_behind_ball")
_NOW = ("threat", "shot", "passes", "tackle")
_EACH = ("applies", "gain", "possession", "ground", "shot", "passes", "tackle")
ENTRIES = (*_STAGE, *_MATCH, *_BALL, *_NOW, *(f"{tactic}: {entry}" for tactic in TACTICS for entry in _EACH))

MATCH_AT = len(_STAGE)
BALL_AT = MATCH_AT + len(_MATCH)
NOW_AT = BALL_AT + len(_BALL)
TACTICS_AT, EACH, SIZE = NOW_AT + len(_NOW), len(_EACH), len(ENTRIES)


def tactics_space(board: Board | None = None) -> spaces.Box:
    """The space of the "tactics" observation, which is the same on every board."""
    return spaces.Box(-1.0, 1.0, (SIZE,), np.float32)


@compiled
def within_one(number: float) -> float:
    return min(1.0, max(-1.0, number))


@compiled
def spread(goals: float) -> float:
    """A root, since the gains that matter run from a hundredth of a goal to half of one."""
    return within_one(math.copysign(math.sqrt(2 * abs(goals)), goals)) + 0.0


@compiled
def write_match(state: State, tables: Tables, side: int, out: Array) -> None:
    out[0], out[1], out[2] = state.phase == DECLARE, state.phase == SELECT, state.phase == AIM
    out[3], out[4] = state.phase == HEADER, state.phase == LIFT or state.phase == PLACE
    out[5], out[6], out[7] = state.restart != OPEN_PLAY, state.roll == ONE_DIE, state.points / 12
    out[8], out[9] = may_carry(state, tables), state.in_air
    lead, turns_left = state.score[side] - state.score[1 - side], max(0, tables.turns_per_half - state.turn)
    out[MATCH_AT], out[MATCH_AT + 1] = within_one(lead / 4), within_one(lead)
    out[MATCH_AT + 2], out[MATCH_AT + 3] = 3 / (3 + turns_left), turns_left <= 2
    out[MATCH_AT + 4] = 10 / (10 + turns_left + (2 - state.half) * tables.turns_per_half)
    out[MATCH_AT + 5] = within_one(max(0, 6 - (tables.possession_turns - state.possession_count)) / 5)


@compiled
def write_ball(state: State, tables: Tables, side: int, out: Array) -> None:
    out[BALL_AT], out[BALL_AT + 1] = holds_ball(state, side), holds_ball(state, 1 - side)
    out[BALL_AT + 2] = 2 * row_in_frame(tables, side, state.ball) / (tables.height - 1) - 1
    out[BALL_AT + 3] = abs(2 * x_of(tables, state.ball) / (tables.width - 1) - 1)
    for other in range(2):
        team, behind = side ^ other, 0
        row = row_in_frame(tables, team, state.ball)
        for player in range(keeper_of(team), keeper_of(team) + tables.players):
            behind += (state.square[player] >= 0) & (row_in_frame(tables, team, state.square[player]) < row)
        out[BALL_AT + 4 + other] = behind / tables.players


@compiled
def write_outlooks(sketch: Sketch, out: Array) -> None:
    now = sketch.now
    out[NOW_AT], out[NOW_AT + 1] = spread(now[WORTH]), now[SHOT]
    out[NOW_AT + 2], out[NOW_AT + 3] = within_one(5 * now[PASSES]), now[TACKLE_CHANCE]
    for tactic in range(PLAIN):
        at, then = TACTICS_AT + EACH * tactic, sketch.outlook[stand_in(sketch, tactic)]
        out[at] = applies(sketch, tactic)
        out[at + 1] = spread(then[WORTH] - now[WORTH])
        out[at + 2] = within_one(0.5 * (then[POSSESSION] - now[POSSESSION]))
        out[at + 3] = within_one((then[GROUND] - now[GROUND]) / 12)
        out[at + 4] = within_one(then[SHOT] - now[SHOT])
        out[at + 5] = within_one(5 * (then[PASSES] - now[PASSES]))
        out[at + 6] = within_one(then[TACKLE_CHANCE] - now[TACKLE_CHANCE])


@compiled
def write_with(state: State, tables: Tables, weights: Weights, side: int, out: Array) -> None:
    for entry in range(SIZE):
        out[entry] = 0.0
    write_match(state, tables, side, out)
    if state.ball >= 0:
        write_ball(state, tables, side, out)
    if state.to_move == side and has_choice(state, tables):
        sketch = on_stack(SKETCH)
        survey(state, tables, weights, sketch, EVERY_TACTIC, 0)
        write_outlooks(sketch, out)


@compiled
def write_tactics(state: State, tables: Tables, side: int, out: Array) -> None:
    """Fill the start of a float32 row. What the tactics would do is zero unless the side has one to choose."""
    write_with(state, tables, WEIGHTS[0], side, out)
