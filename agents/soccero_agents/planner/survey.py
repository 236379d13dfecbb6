"""A quick estimate of what each square promises a player, from the judge's slope. Only the best are tried in full."""

from soccero_agents.planner.features import around_row
from soccero_agents.planner.judge import find_slope, value
from soccero_agents.planner.layout import ATTACK, BALL, DEFENCE, KEEPERS, LOOSE, MARKED_PASS, PASS, PLAYERS, RANGE
from soccero_agents.planner.options import OUTCOME, copy_of, jitter
from soccero_agents.planner.records import SQUARES, Desk, Judge
from soccero_agents.planner.shadows import along_route, is_open, is_straight, pass_chance, reaches
from soccero_agents.planner.shot_maps import shot_from
from soccero_agents.planner.shots import columns_between, open_goal, rows_to_goal
from soccero_agents.planner.vectors import dot_row
from soccero_agents.planner.view import board_square, flip, plane_row, tackle_risk
from soccero_gym.compiling import Array, compiled
from soccero_gym.compiling.bits import count_bits, lowest_bit
from soccero_gym.engine.board import in_frame, x_of, y_of
from soccero_gym.engine.names import DECLARE, LIFT, OPEN_PLAY, SQUARE_MASK
from soccero_gym.engine.players import is_keeper, keeper_of
from soccero_gym.engine.state import State
from soccero_gym.engine.tables import Tables

FIELD_PLAYER, KEEPER, HOLDER = range(3)
KEEPERS_REACH = 4
UNIT = 1e-5  # of a promise, in stakes
NO_PROMISE = -(1 << 19)
JITTER, HOLDERS_JITTER = 0.004, 0.03  # in stakes


@compiled
def role_of(state: State, player: int) -> int:
    if state.square[player] == state.ball and not state.left_ball:
        return HOLDER
    return KEEPER if is_keeper(player) else FIELD_PLAYER


@compiled
def reach_of(role: int, points: int) -> int:
    return min(points, KEEPERS_REACH) if role == KEEPER else points


@compiled
def start_of(state: State, rules: Tables, player: int) -> int:
    """A player who is off the board starts from his goal."""
    return state.square[player] if state.square[player] >= 0 else in_frame(rules, state.to_move, rules.goal_mouth)


@compiled
def mark_lane(rules: Tables, desk: Desk, route: int, dx: int, dy: int, gain: float) -> None:
    for steps in range(1, max(abs(dx), abs(dy))):
        x, y = along_route(route, dx, dy, steps)
        desk.lanes[((desk.ball_y + y) * rules.width + desk.ball_x + x) & SQUARE_MASK] += gain


@compiled
def mark_lanes(rules: Tables, judge: Judge, desk: Desk) -> None:
    """What the defence gains by standing in the way of a shot or a pass."""
    for square in range(rules.squares):
        desk.lanes[square] = 0
    rows = rows_to_goal(rules, desk)
    ways = count_bits(open_goal(rules, desk, 0)) + count_bits(open_goal(rules, desk, 1)) if desk.shot > 0 else 0
    for route in range(2 if ways else 0):
        targets = open_goal(rules, desk, route)
        while targets:
            dx, targets = lowest_bit(targets) - RANGE, targets & (targets - 1)
            share = (0.8 if is_straight(dx, rows) else 0.4) * reaches(max(rows, abs(dx))) / ways
            mark_lane(rules, desk, route, dx, rows, share * desk.stake * (0.2 if desk.situation == LOOSE else 1.0))
    for shirt in range(rules.players):
        x, y = desk.x[ATTACK, shirt], desk.y[ATTACK, shirt]
        chance = pass_chance(rules, desk, x, y) if y <= desk.onside else 0.0
        if chance > 0:
            dx, dy, threat = x - desk.ball_x, y - desk.ball_y, shot_from(rules, desk, ATTACK, x, y)
            loss = 0.03 * desk.stake * threat - dot_row(judge.table, plane_row(rules, PASS + 1, x, y), desk.slope)
            share = 0.5 if is_straight(dx, dy) else 0.3 if is_open(desk, 0, dx, dy) == is_open(desk, 1, dx, dy) else 1.0
            for route in range(2):
                if is_open(desk, route, dx, dy):
                    mark_lane(rules, desk, route, dx, dy, share * chance * loss)


@compiled
def promise_with_ball(rules: Tables, judge: Judge, desk: Desk, x: int, y: int) -> float:
    ahead = dot_row(judge.table, plane_row(rules, BALL, min(x, rules.width - 1 - x), y), desk.slope)
    rows = rules.height - 1 - y
    fork = (desk.forked[ATTACK, min(rows, RANGE + 1)] >> x) & 1
    shot = shot_from(rules, desk, ATTACK, x, y) * (0.05 + (0.3 + 0.2 * fork) / rows)  # near ones are hard to block
    return ahead + desk.stake * (shot - 0.05 * tackle_risk(desk, x, y))


@compiled
def promise_without_ball(rules: Tables, judge: Judge, desk: Desk, role: int, x: int, y: int) -> float:
    team, dx, dy = ATTACK if desk.attacker == desk.side else DEFENCE, x - desk.ball_x, y - desk.ball_y
    total = dot_row(judge.table, plane_row(rules, (KEEPERS if role == KEEPER else PLAYERS) + team, x, y), desk.slope)
    if max(abs(dx), abs(dy)) <= RANGE:
        total += dot_row(judge.table, around_row(team, dx, dy), desk.slope)
    if team == DEFENCE:
        return total + desk.lanes[(y * rules.width + x) & SQUARE_MASK]
    chance = pass_chance(rules, desk, x, y) if y <= desk.onside else 0.0
    if chance > 0:
        gain = dot_row(judge.table, plane_row(rules, PASS + desk.moving, x, y), desk.slope)
        gain += 0.5 * dot_row(judge.table, plane_row(rules, MARKED_PASS, x, y), desk.slope)
        total += chance * (gain + 0.03 * desk.stake * shot_from(rules, desk, ATTACK, x, y))
    return total


@compiled
def mark_wanted(state: State, rules: Tables, desk: Desk, players: int, points: int) -> None:
    """The squares within reach of the players, who are a bit each by shirt."""
    for role in range(3):
        for y in range(rules.height):
            desk.wanted[role, y] = 0
    while players:
        player, players = keeper_of(desk.side) + lowest_bit(players), players & (players - 1)
        role, start = role_of(state, player), in_frame(rules, desk.attacker, start_of(state, rules, player))
        x, reach = flip(rules, desk, x_of(rules, start)), reach_of(role, points)
        columns = columns_between(max(1, x - reach), min(rules.width - 2, x + reach))
        for y in range(max(1, y_of(rules, start) - reach), min(rules.height - 1, y_of(rules, start) + reach + 1)):
            desk.wanted[role, y] |= columns


@compiled
def survey(state: State, rules: Tables, judge: Judge, desk: Desk, copies: Array, players: int, points: int) -> None:
    """The position is seen with the other side to move, as it will be."""
    copy = copy_of(state, copies, OUTCOME)
    copy.phase = LIFT if state.restart != OPEN_PLAY and state.to_move == state.turn_side else DECLARE
    copy.to_move = 1 - state.to_move
    value(copy, rules, judge, desk)
    find_slope(judge, desk)
    if desk.attacker != desk.side:
        mark_lanes(rules, judge, desk)
    mark_wanted(state, rules, desk, players, points)
    scale = 1 / (UNIT * desk.stake)
    for role in range(3):
        spread = (HOLDERS_JITTER if role == HOLDER else JITTER) / UNIT
        for y in range(1, rules.height - 1):
            columns, closed = desk.wanted[role, y], desk.taken[y] | (0 if role == KEEPER else judge.goal_areas[y])
            while columns:
                x, columns = lowest_bit(columns), columns & (columns - 1)
                if role == HOLDER:
                    gain = promise_with_ball(rules, judge, desk, x, y)
                else:
                    gain = promise_without_ball(rules, judge, desk, role, x, y)
                square, limit = board_square(rules, desk, x, y), -NO_PROMISE / 2
                promise = int(max(-limit, min(limit, gain * scale)) + spread * jitter(desk, square))
                desk.promise[role, square & SQUARE_MASK] = NO_PROMISE if (closed >> x) & 1 else promise


@compiled
def next_key(rules: Tables, desk: Desk, role: int, start: int, reach: int, price: int, ceiling: int) -> int:
    """The best promise within reach, less the price of each step, whose key is below the ceiling.

    A key holds the promise above the square's number. It is 0 when none is left.
    """
    x, y, best = x_of(rules, start), y_of(rules, start), 0
    left, right = max(1, x - reach), min(rules.width - 1, x + reach + 1)
    for row in range(max(1, y - reach), min(rules.height - 1, y + reach + 1)):
        for column in range(left, right):
            square = (row * rules.width + column) & SQUARE_MASK
            promise = desk.promise[role, square] - NO_PROMISE - price * max(abs(column - x), abs(row - y))
            key = promise * SQUARES + square
            best = max(best, key if key < ceiling else 0)
    return best if best >= SQUARES else 0
