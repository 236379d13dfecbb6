"""A quick estimate of what each square promises a player, from the judge's slope. Only the best are tried in full."""

from soccero_agents.managers.planner.danger import danger_at, threat_at
from soccero_agents.managers.planner.features import around_row
from soccero_agents.managers.planner.judge import find_slope, value
from soccero_agents.managers.planner.layout import (
    ATTACK,
    BALL,
    DEFENCE,
    KEEPERS,
    LOOSE,
    MARKED_PASS,
    MAY_CARRY,
    PASS,
    PLAYERS,
    RANGE,
)
from soccero_agents.managers.planner.options import OUTCOME, copy_of, jitter
from soccero_agents.managers.planner.records import SQUARES, Desk, Judge
from soccero_agents.managers.planner.shadows import along_route, is_open, is_straight, pass_chance, reaches
from soccero_agents.managers.planner.shot_maps import shot_from
from soccero_agents.managers.planner.shots import columns_between, open_goal, rows_to_goal
from soccero_agents.managers.planner.view import board_square, flip, plane_row, tackle_risk
from soccero_gym.compiling import Array, compiled
from soccero_gym.compiling.bits import count_bits, lowest_bit
from soccero_gym.compiling.vectors import dot_row
from soccero_gym.toolkit import (
    DECLARE,
    LIFT,
    MAX_TEAM,
    OPEN_PLAY,
    SQUARE_MASK,
    State,
    Tables,
    in_frame,
    is_keeper,
    keeper_of,
    x_of,
    y_of,
)

FIELD_PLAYER, KEEPER, HOLDER = range(3)
KEEPERS_REACH = 4
UNIT = 1e-5  # of a promise, in stakes
NO_PROMISE = -(1 << 19)

# The weights of a promise, found by a search for the best turns in the least time. All but the slopes are in stakes.
JITTER, HOLDERS_JITTER = 0.0024, 0.019
CARRY_SLOPE, CARRY_SHOT, CARRY_RISK = 0.85, 0.053, 0.032  # with the ball
PASS_SLOPE, PASS_SHOT, PASS_THREAT, WAITING_THREAT = 1.7, 0.023, 0.175, 0.019  # waiting for it
OTHER_PASSES, MARKED = 0.31, 0.24  # what lowers a receiver's threat
SHOT_LANE, PASS_LANE_SHOT, PASS_LANE_THREAT = 0.38, 0.026, 0.13  # in the way of the ball
GUARD, IN_THE_WAY = 0.019, 0.056  # in the way of its holder


@compiled
def role_of(state: State, player: int) -> int:
    if state.square[player] == state.ball and not state.left_ball:
        return HOLDER
    return KEEPER if is_keeper(player) else FIELD_PLAYER


@compiled
def reach_of(role: int, points: int) -> int:
    return min(points, KEEPERS_REACH) if role == KEEPER else points


@compiled
def start_of(state: State, tables: Tables, player: int) -> int:
    """A player who is off the board starts from his goal."""
    return state.square[player] if state.square[player] >= 0 else in_frame(tables, state.to_move, tables.goal_mouth)


@compiled
def mark_lane(tables: Tables, desk: Desk, route: int, dx: int, dy: int, gain: float) -> None:
    for steps in range(1, max(abs(dx), abs(dy))):
        x, y = along_route(route, dx, dy, steps)
        desk.lanes[((desk.ball_y + y) * tables.width + desk.ball_x + x) & SQUARE_MASK] += gain


@compiled
def mark_lanes(tables: Tables, judge: Judge, desk: Desk) -> None:
    """What the defence gains by standing in the way of a shot or a pass."""
    for square in range(tables.squares):
        desk.lanes[square] = 0
    rows = rows_to_goal(tables, desk)
    ways = count_bits(open_goal(tables, desk, 0)) + count_bits(open_goal(tables, desk, 1)) if desk.shot > 0 else 0
    for route in range(2 if ways else 0):
        targets = open_goal(tables, desk, route)
        while targets:
            dx, targets = lowest_bit(targets) - RANGE, targets & (targets - 1)
            share = (0.8 if is_straight(dx, rows) else 0.4) * reaches(max(rows, abs(dx))) / ways
            share *= 0.2 if desk.situation == LOOSE else 1.0
            mark_lane(tables, desk, route, dx, rows, SHOT_LANE * share * desk.stake)
    for shirt in range(tables.players):
        x, y = desk.x[ATTACK, shirt], desk.y[ATTACK, shirt]
        chance = pass_chance(tables, desk, x, y) if y <= desk.onside else 0.0
        if chance > 0:
            dx, dy, threat = x - desk.ball_x, y - desk.ball_y, shot_from(tables, desk, ATTACK, x, y)
            loss = desk.stake * (PASS_LANE_SHOT * threat + PASS_LANE_THREAT * threat_at(tables, desk, x, y))
            loss -= dot_row(judge.table, plane_row(tables, PASS + 1, x, y), desk.slope)
            share = 0.5 if is_straight(dx, dy) else 0.3 if is_open(desk, 0, dx, dy) == is_open(desk, 1, dx, dy) else 1.0
            for route in range(2):
                if is_open(desk, route, dx, dy):
                    mark_lane(tables, desk, route, dx, dy, share * chance * loss)


@compiled
def promise_with_ball(tables: Tables, judge: Judge, desk: Desk, x: int, y: int) -> float:
    ahead = dot_row(judge.table, plane_row(tables, BALL, min(x, tables.width - 1 - x), y), desk.slope)
    gain = danger_at(tables, desk, x, y) + CARRY_SHOT * shot_from(tables, desk, ATTACK, x, y)
    return CARRY_SLOPE * ahead + desk.stake * (gain - CARRY_RISK * tackle_risk(desk, x, y))


@compiled
def promise_without_ball(tables: Tables, judge: Judge, desk: Desk, role: int, x: int, y: int) -> float:
    team, dx, dy = ATTACK if desk.attacker == desk.side else DEFENCE, x - desk.ball_x, y - desk.ball_y
    total = dot_row(judge.table, plane_row(tables, (KEEPERS if role == KEEPER else PLAYERS) + team, x, y), desk.slope)
    if max(abs(dx), abs(dy)) <= RANGE:
        total += dot_row(judge.table, around_row(team, dx, dy), desk.slope)
    if team == DEFENCE:
        gap = max(abs(dx), abs(dy), 1)
        if desk.situation == MAY_CARRY:
            in_way = max(0.0, threat_at(tables, desk, x, y) - threat_at(tables, desk, desk.ball_x, desk.ball_y)) / gap
            total += desk.stake * (GUARD * danger_at(tables, desk, x, y) * reaches(gap) + IN_THE_WAY * in_way)
        return total + desk.lanes[(y * tables.width + x) & SQUARE_MASK]
    chance = pass_chance(tables, desk, x, y) if y <= desk.onside else 0.0
    total += WAITING_THREAT * desk.stake * threat_at(tables, desk, x, y) * (1 if y <= desk.onside else 0)
    if chance > 0:
        risk = tackle_risk(desk, x, y)
        gain = dot_row(judge.table, plane_row(tables, PASS + desk.moving, x, y), desk.slope)
        gain += risk * dot_row(judge.table, plane_row(tables, MARKED_PASS, x, y), desk.slope)
        better = max(0.0, threat_at(tables, desk, x, y) * (1 - MARKED * risk) - OTHER_PASSES * desk.passing)
        total += chance * (
            PASS_SLOPE * gain + desk.stake * (PASS_SHOT * shot_from(tables, desk, ATTACK, x, y) + PASS_THREAT * better)
        )
    return total


@compiled
def mark_wanted(state: State, tables: Tables, desk: Desk, players: int, points: int) -> None:
    """The squares within reach of the players, who are a bit each by shirt."""
    for role in range(3):
        for y in range(tables.height):
            desk.wanted[role, y] = 0
    while players:
        player, players = keeper_of(desk.side) + lowest_bit(players), players & (players - 1)
        role, start = role_of(state, player), in_frame(tables, desk.attacker, start_of(state, tables, player))
        x, reach = flip(tables, desk, x_of(tables, start)), reach_of(role, points)
        columns = columns_between(max(1, x - reach), min(tables.width - 2, x + reach))
        for y in range(max(1, y_of(tables, start) - reach), min(tables.height - 1, y_of(tables, start) + reach + 1)):
            desk.wanted[role, y] |= columns


@compiled
def look_ahead(state: State, tables: Tables, judge: Judge, desk: Desk, copies: Array) -> None:
    """Describes the position with the other side to move, as it will be."""
    copy = copy_of(state, copies, OUTCOME)
    copy.phase = LIFT if state.restart != OPEN_PLAY and state.to_move == state.turn_side else DECLARE
    copy.to_move = 1 - state.to_move
    value(copy, tables, judge, desk)


@compiled
def mark_promises(state: State, tables: Tables, judge: Judge, desk: Desk, players: int, points: int) -> None:
    """After `look_ahead`."""
    find_slope(judge, desk)
    if desk.attacker != desk.side:
        mark_lanes(tables, judge, desk)
    mark_wanted(state, tables, desk, players, points)
    scale = 1 / (UNIT * desk.stake)
    for role in range(3):
        for square in range(tables.squares):
            desk.promise[role, square] = NO_PROMISE
        spread = (HOLDERS_JITTER if role == HOLDER else JITTER) / UNIT
        for y in range(1, tables.height - 1):
            columns, closed = desk.wanted[role, y], desk.taken[y] | (0 if role == KEEPER else judge.goal_areas[y])
            while columns:
                x, columns = lowest_bit(columns), columns & (columns - 1)
                if role == HOLDER:
                    gain = promise_with_ball(tables, judge, desk, x, y)
                else:
                    gain = promise_without_ball(tables, judge, desk, role, x, y)
                square, limit = board_square(tables, desk, x, y), -NO_PROMISE / 2
                promise = int(max(-limit, min(limit, gain * scale)) + spread * jitter(desk, square))
                desk.promise[role, square & SQUARE_MASK] = NO_PROMISE if (closed >> x) & 1 else promise


@compiled
def survey(state: State, tables: Tables, judge: Judge, desk: Desk, copies: Array, players: int, points: int) -> None:
    look_ahead(state, tables, judge, desk, copies)
    mark_promises(state, tables, judge, desk, players, points)


@compiled
def own_promise(state: State, tables: Tables, judge: Judge, desk: Desk, player: int) -> int:
    """What his present square promises, after `look_ahead`."""
    team, shirt = ATTACK if desk.attacker == desk.side else DEFENCE, player % MAX_TEAM
    x, y = desk.x[team, shirt], desk.y[team, shirt]
    return int(promise_without_ball(tables, judge, desk, role_of(state, player), x, y) / (UNIT * desk.stake))


@compiled
def next_key(tables: Tables, desk: Desk, role: int, start: int, reach: int, price: int, ceiling: int) -> int:
    """The best promise within reach, less the price of each step, whose key is below the ceiling.

    A key holds the promise above the square's number. It is 0 when none is left.
    """
    x, y, best = x_of(tables, start), y_of(tables, start), 0
    left, right = max(1, x - reach), min(tables.width - 1, x + reach + 1)
    for row in range(max(1, y - reach), min(tables.height - 1, y + reach + 1)):
        for column in range(left, right):
            square = (row * tables.width + column) & SQUARE_MASK
            promise = desk.promise[role, square] - NO_PROMISE - price * max(abs(column - x), abs(row - y))
            key = promise * SQUARES + square
            best = max(best, key if key < ceiling else 0)
    return best if best >= SQUARES else 0
