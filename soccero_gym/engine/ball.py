"""Sections 6 and 8: playing the ball, and where it ends."""

from soccero_gym.compiling import compiled
from soccero_gym.engine import events
from soccero_gym.engine.board import (
    are_beside,
    distance,
    in_frame,
    in_line,
    in_zone,
    is_on_goal_line,
    pitch_square_beside,
    row_in_frame,
    square_at,
    squared_distance,
)
from soccero_gym.engine.goals import shoot_at_goal
from soccero_gym.engine.names import (
    ANNOUNCED_SHOT,
    BORDER,
    CORNER,
    FAR_GOAL,
    FAR_GOAL_AREA,
    GOAL_KICK,
    HEADED_BALL,
    HEADER,
    NOT_ROLLED,
    NOWHERE,
    ONE_DIE,
    OWN_GOAL,
    OWN_GOAL_AREA,
    PENALTY,
    THROW_IN,
    THROWN_BALL,
)
from soccero_gym.engine.players import count_at, is_empty, move_player, player_at, side_of
from soccero_gym.engine.possession import gain_ball, release_ball
from soccero_gym.engine.routes import keeper_reaches_out
from soccero_gym.engine.state import State
from soccero_gym.engine.tables import Tables
from soccero_gym.engine.whistle import award, end_turn


@compiled
def forget_roll(state: State) -> None:
    state.roll, state.points, state.may_bend, state.in_air = NOT_ROLLED, 0, False, False


@compiled
def is_deflection(state: State, tables: Tables, origin: int, target: int) -> bool:
    """A kick on one die to the border square beside an opponent who stands next to the kicker, along that line."""
    if not tables.deflection or state.roll != ONE_DIE or state.points < 2:
        return False
    inside = pitch_square_beside(tables, target)
    if in_zone(tables, 0, target, OWN_GOAL | FAR_GOAL) or count_at(state, 1 - state.turn_side, inside) == 0:
        return False
    # Both are beside the opponent, round a corner from each other.
    return (
        are_beside(tables, inside, target)
        and are_beside(tables, inside, origin)
        and distance(tables, origin, target) == 1
    )


@compiled
def put_out(state: State, tables: Tables, origin: int) -> None:
    """The ball is on the border. The restart is for the side that it did not go off."""
    deflected = is_deflection(state, tables, origin, state.ball)
    state.events |= events.OUT | (events.DEFLECTION if deflected else 0)
    side = state.turn_side if deflected else 1 - state.turn_side
    if is_on_goal_line(tables, state.ball):
        award(state, side, GOAL_KICK if row_in_frame(tables, side, state.ball) == 0 else CORNER, NOWHERE)
    else:
        award(state, side, THROW_IN, state.ball)


@compiled
def may_head(state: State, tables: Tables, origin: int) -> bool:
    lands_on_him = state.in_air and distance(tables, origin, state.ball) == state.points
    return tables.headers and lands_on_him and state.headers < tables.max_headers


@compiled
def receive(state: State, tables: Tables, origin: int) -> None:
    player = player_at(state, state.ball)
    if not gain_ball(state, player):
        return
    is_teammate = side_of(player) == state.turn_side
    state.events |= events.PASS if is_teammate else events.INTERCEPTION
    if is_teammate and may_head(state, tables, origin):
        forget_roll(state)
        state.phase = HEADER
    else:
        end_turn(state)


@compiled
def nearest_free_square(state: State, tables: Tables, origin: int, target: int, reach: int) -> int:
    """Within `reach` of the thrower: empty, not the target, in no goal area, and lowest in his frame."""
    side = state.turn_side
    x, y = tables.x[in_frame(tables, side, origin)], row_in_frame(tables, side, origin)
    nearest, least = NOWHERE, reach * reach + 1
    for row in range(max(1, y - reach), min(tables.height - 1, y + reach + 1)):
        for column in range(max(1, x - reach), min(tables.width - 1, x + reach + 1)):
            square = square_at(tables, side, column, row)
            free = is_empty(state, square) and not in_zone(tables, side, square, OWN_GOAL_AREA | FAR_GOAL_AREA)
            if free and square != target and squared_distance(tables, origin, square) < least:
                nearest, least = square, squared_distance(tables, origin, square)
    return nearest


@compiled
def bring_thrower_on(state: State, tables: Tables, thrower: int, target: int) -> None:
    square, reach = NOWHERE, 0
    while square == NOWHERE:
        reach += 1
        square = nearest_free_square(state, tables, state.square[thrower], target, reach)
    move_player(state, thrower, square)


@compiled
def note_play(state: State, tables: Tables, target: int) -> None:
    kind = events.HEADER if state.roll == HEADED_BALL else events.THROW if state.roll == THROWN_BALL else events.KICK
    state.events |= kind | (events.AIR if state.in_air else 0)
    state.events |= 0 if in_line(tables, state.ball, target) else events.BEND
    if state.roll == ANNOUNCED_SHOT or in_zone(tables, state.turn_side, target, FAR_GOAL):
        state.events |= events.SHOT


@compiled
def play_ball(state: State, tables: Tables, target: int) -> None:
    """Kick, head or throw it to a legal target, with all that follows from where it ends."""
    origin, player, is_penalty = state.ball, player_at(state, state.ball), state.restart == PENALTY
    reaches_out = keeper_reaches_out(state, tables)
    note_play(state, tables, target)
    release_ball(state, tables, player)
    if state.roll == THROWN_BALL:
        bring_thrower_on(state, tables, player, target)
    state.ball = target
    if in_zone(tables, state.turn_side, target, FAR_GOAL):
        shoot_at_goal(state, tables, origin, is_penalty, reaches_out)
    elif in_zone(tables, state.turn_side, target, BORDER):
        put_out(state, tables, origin)
    elif is_empty(state, target):
        end_turn(state)
    else:
        receive(state, tables, origin)
