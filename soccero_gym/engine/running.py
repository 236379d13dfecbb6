"""Section 5: running, carrying, and who can reach the holder."""

from soccero_gym.compiling import compiled
from soccero_gym.engine import events
from soccero_gym.engine.actions import allow_button, allow_if, allow_square
from soccero_gym.engine.board import distance, in_frame, in_line, in_zone, step_towards
from soccero_gym.engine.names import DONE, KICK, LEAVE, NOBODY, ONE_DIE, SELECT
from soccero_gym.engine.players import (
    holds_ball,
    is_beside_teammate,
    is_empty,
    keeper_of,
    move_player,
    side_of,
    zones_closed_to,
)
from soccero_gym.engine.possession import gain_ball
from soccero_gym.engine.state import State
from soccero_gym.engine.tables import Tables
from soccero_gym.engine.whistle import end_turn


@compiled
def can_pass_over(state: State, tables: Tables, player: int, square: int) -> bool:
    """Empty, on the pitch, and open to the player under restriction 1."""
    return is_empty(state, square) & (not in_zone(tables, side_of(player), square, zones_closed_to(player)))


@compiled
def can_reach_holder(state: State, tables: Tables, player: int, points: int) -> bool:
    """The ball is in line with the player and within the points, and the way to it is open."""
    start = state.square[player]
    if not in_line(tables, start, state.ball) or distance(tables, start, state.ball) > points:
        return False
    step = step_towards(tables, start, state.ball)
    square = start + step
    while square != state.ball and can_pass_over(state, tables, player, square):
        square += step
    return square == state.ball


@compiled
def may_tackle(state: State, tables: Tables, player: int) -> bool:
    """Whether that player may tackle the holder now."""
    if state.roll != ONE_DIE or state.spent or not holds_ball(state, 1 - side_of(player)):
        return False
    return can_reach_holder(state, tables, player, state.points)


@compiled
def has_destination(state: State, tables: Tables, player: int) -> bool:
    for direction in range(8):
        square = state.square[player]
        for _ in range(state.points):
            square += tables.step[direction]
            if not can_pass_over(state, tables, player, square):
                break
            if not is_beside_teammate(state, tables, player, square):
                return True
    return may_tackle(state, tables, player)


@compiled
def allow_destinations(state: State, tables: Tables, player: int) -> None:
    side, start = side_of(player), state.square[player]
    for direction in range(8):
        square, step = start, tables.step[direction]
        for _ in range(state.points):
            square += step
            if not can_pass_over(state, tables, player, square):
                break
            allow_if(state, in_frame(tables, side, square), not is_beside_teammate(state, tables, player, square))
    if may_tackle(state, tables, player):
        allow_square(state, tables, state.ball)


@compiled
def allow_selections(state: State, tables: Tables) -> None:
    side = state.to_move
    for player in range(keeper_of(side), keeper_of(side) + tables.players):
        if state.square[player] >= 0 and has_destination(state, tables, player):
            allow_square(state, tables, state.square[player])
    allow_if(state, tables.squares + KICK, holds_ball(state, side) and not state.spent)
    allow_button(state, tables, DONE)


@compiled
def runner_has_ball(state: State) -> bool:
    """He holds it, and has not played LEAVE."""
    return state.square[state.runner] == state.ball and not state.left_ball


@compiled
def may_carry(state: State, tables: Tables) -> bool:
    """Whether the holder may take the ball along in this turn."""
    return state.carried or state.carry_count < tables.carry_turns


@compiled
def allow_runs(state: State, tables: Tables) -> None:
    if runner_has_ball(state):
        allow_button(state, tables, LEAVE)
    if not runner_has_ball(state) or may_carry(state, tables):
        allow_destinations(state, tables, state.runner)


@compiled
def carry(state: State, square: int) -> None:
    state.events |= events.CARRY
    state.carry_count += 0 if state.carried else 1
    state.carried = True
    state.ball = square


@compiled
def run_to(state: State, tables: Tables, square: int) -> None:
    """The selected player runs to that square, which must be a legal one."""
    player, reaches_ball = state.runner, square == state.ball
    state.events |= events.RUN
    state.points -= distance(tables, state.square[player], square)
    if runner_has_ball(state):
        carry(state, square)
    move_player(state, player, square)
    state.phase, state.runner, state.spent, state.left_ball = SELECT, NOBODY, True, False
    whistled = reaches_ball and not gain_ball(state, player)
    if state.points == 0 and not whistled:
        end_turn(state)
