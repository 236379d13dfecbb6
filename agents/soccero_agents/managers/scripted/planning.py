"""`hard` and `staller`: try each option over the dice of this turn, and judge the position that it leaves."""

from soccero_agents.managers.scripted.habits import by_habit
from soccero_agents.managers.scripted.judgement import exposed_worth, out_of_shape, shot_worth
from soccero_agents.managers.scripted.kicking import UNKNOWN, best_target, imagine_play, kick_worth
from soccero_agents.managers.scripted.reading import read_shot, turns_left
from soccero_agents.managers.scripted.runs import (
    FIRST_RUN,
    NO_PLAN,
    PLAYER,
    best_plan,
    best_tackle,
    plan_runs,
    present_worth,
    worth_with,
)
from soccero_agents.managers.scripted.style import Style
from soccero_gym.compiling import Array, compiled, kernel
from soccero_gym.toolkit import (
    AIM,
    DECLARE,
    DONE,
    HANDS,
    HEAD,
    HEADED_BALL,
    HEADER,
    KICK,
    LIFT,
    NOBODY,
    ONE,
    ONE_DIE,
    OPEN_PLAY,
    PENALTY,
    PLACE,
    RUN,
    SELECT,
    SHOOT,
    TAKEN_OFF,
    TWO,
    TWO_DICE,
    State,
    Tables,
    count_placed,
    distance,
    holds_ball,
    in_frame,
    is_keeper,
    is_legal,
    move_player,
    next_legal,
    next_to_place,
    player_at,
)

ATTACKING_FREE_MOVES = 3


@compiled
def roll_worth(state: State, tables: Tables, style: Style, notes: Array, book: Array, now: float, points: int) -> float:
    """The best of running, kicking and tackling, once the dice show these points."""
    worth = now + best_plan(style, book, points)[1] if state.restart == OPEN_PLAY else NO_PLAN
    if holds_ball(state, state.to_move):
        return max(worth, kick_worth(state, tables, style, notes, points))
    return max(worth, best_tackle(state, tables, style, points, NOBODY)[1]) if state.roll == ONE_DIE else worth


@compiled
def declare(state: State, tables: Tables, style: Style, notes: Array, book: Array) -> int:
    may_shoot = is_legal(state, tables.squares + SHOOT)
    if state.restart == PENALTY or (may_shoot and turns_left(state, tables) <= 1):
        return SHOOT
    if is_legal(state, tables.squares + HANDS):
        return HANDS
    state.points = 12 if holds_ball(state, state.to_move) else 9  # longer runs without the ball are not planned
    now = plan_runs(state, tables, style, book, NOBODY) if state.restart == OPEN_PLAY else 0.0
    one, two = 0.0, 0.0
    state.roll = ONE_DIE
    for points in range(1, 7):
        one += roll_worth(state, tables, style, notes, book, now, points) / 6
    state.roll = TWO_DICE
    for points in range(2, 13):
        two += roll_worth(state, tables, style, notes, book, now, points) * (6 - abs(points - 7)) / 36
    if may_shoot and shot_worth(style, read_shot(state, tables, state.to_move, state.ball)[0]) > max(one, two):
        return SHOOT
    return ONE if one > two else TWO


@compiled
def select_or_run(state: State, tables: Tables, style: Style, notes: Array, book: Array) -> int:
    """The same plan is made twice: among all players in `select`, and for the chosen one in `run`."""
    side, runner, points = state.to_move, state.runner, state.points
    may_kick = is_legal(state, tables.squares + KICK)
    now = plan_runs(state, tables, style, book, runner)
    row, gain = best_plan(style, book, points)
    if state.roll == ONE_DIE and not state.spent:
        tackler, worth = best_tackle(state, tables, style, points, runner)
        if tackler != NOBODY and (worth > now + gain or (row == 0 and runner != NOBODY)):
            return in_frame(tables, side, state.square[tackler] if runner == NOBODY else state.ball)
    if may_kick and kick_worth(state, tables, style, notes, points) > now + gain:
        return tables.squares + KICK
    if runner != NOBODY:
        return in_frame(tables, side, int(book[row, FIRST_RUN])) if row else by_habit(state, tables, True)
    return in_frame(tables, side, state.square[int(book[row, PLAYER])]) if row else tables.squares + DONE


@compiled
def head_or_hold(state: State, tables: Tables, style: Style, notes: Array) -> int:
    held, headed = exposed_worth(state, tables, style, state.to_move, tables.carry_turns > 0), 0.0
    state.roll, state.in_air, state.headers = HEADED_BALL, True, state.headers + 1
    for points in range(1, 7):
        headed += imagine_play(state, tables, style, notes, points, False) / 6
    return HEAD if headed > held else DONE


@compiled
def lift(state: State, tables: Tables, style: Style) -> int:
    """The field player who would be missed least; of those, the one who is furthest from his post."""
    side = state.to_move
    best, most, action = tables.squares + DONE, NO_PLAN, next_legal(state, tables, 0)
    if side == state.turn_side and (count_placed(state, side) >= ATTACKING_FREE_MOVES or state.restart == PENALTY):
        return best
    while action < tables.squares:
        square = in_frame(tables, side, action)
        player = player_at(state, square)
        move_player(state, player, TAKEN_OFF)
        worth = present_worth(state, tables, style) + style.shape * out_of_shape(state, tables, player, square)
        move_player(state, player, square)
        best, most = (action, worth) if worth > most and not is_keeper(player) else (best, most)
        action = next_legal(state, tables, action + 1)
    return best


@compiled
def place(state: State, tables: Tables, style: Style) -> int:
    """The best square near the ball or near his post."""
    player, action = next_to_place(state, tables), next_legal(state, tables, 0)
    best, most = action, NO_PLAN
    while action >= 0:
        square = in_frame(tables, state.to_move, action)
        if distance(tables, square, state.ball) <= 7 or out_of_shape(state, tables, player, square) <= 2:
            worth = worth_with(state, tables, style, player, square)
            best, most = (action, worth) if worth > most else (best, most)
        action = next_legal(state, tables, action + 1)
    return best


@compiled
def by_planning(state: State, tables: Tables, style: Style, notes: Array, book: Array) -> int:
    for square in range(tables.squares):
        notes[square] = UNKNOWN
    if state.phase == DECLARE:
        return tables.squares + declare(state, tables, style, notes, book)
    if state.phase == SELECT or (state.phase == RUN and not state.left_ball):
        return select_or_run(state, tables, style, notes, book)
    if state.phase == AIM:
        return best_target(state, tables, style, notes)[0]
    if state.phase == HEADER:
        return tables.squares + head_or_hold(state, tables, style, notes)
    if state.phase == LIFT:
        return lift(state, tables, style)
    if state.phase == PLACE:
        return place(state, tables, style)
    return by_habit(state, tables, True)


@compiled
def can_stall(state: State, tables: Tables) -> bool:
    """The side leads and has the ball, and will not be whistled for keeping it before its next turn is over."""
    side = state.to_move
    in_time = tables.possession_turns - state.possession_count > min(3, turns_left(state, tables))
    return state.score[side] > state.score[1 - side] and holds_ball(state, side) and in_time


@kernel
def decide_by_planning(
    states: Array, tables: Tables, style: Style, when_leading: Style, notes: Array, book: Array, actions: Array
) -> None:
    for index in range(len(states)):
        state = states[index]
        actions[index] = by_planning(state, tables, when_leading if can_stall(state, tables) else style, notes, book)
