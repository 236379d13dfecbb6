"""`hard` and `staller`: they try each option over the dice of this turn, and judge the position that it leads to."""

from soccero_agents.managers.scripted.habits import (
    barred_by_kick,
    by_habit,
    closest_player,
    header_chance,
    read_shot,
    scoring_chance,
    turns_left,
)
from soccero_agents.managers.scripted.judgement import (
    TACKLE_TIES,
    TACKLE_WINS,
    Style,
    ball_worth,
    defending_worth,
    exposed_worth,
    holding_worth,
    loose_worth,
    out_of_shape,
    position_worth,
    shot_worth,
)
from soccero_agents.managers.shared import can_stand, first_run
from soccero_gym.compiling import Array, compiled, kernel
from soccero_gym.toolkit import (
    AIM,
    BORDER,
    DECLARE,
    DONE,
    FAR_GOAL,
    HANDS,
    HEAD,
    HEADED_BALL,
    HEADER,
    KICK,
    LIFT,
    NOBODY,
    NOWHERE,
    ONE,
    ONE_DIE,
    OPEN_PLAY,
    OWN_PENALTY_AREA,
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
    allow_targets,
    can_reach_holder,
    count_at,
    count_placed,
    distance,
    forbid_all,
    holds_ball,
    in_frame,
    in_zone,
    is_deflection,
    is_empty,
    is_keeper,
    is_legal,
    is_on_goal_line,
    judge_shot,
    keeper_of,
    keeper_reaches_out,
    may_carry,
    move_player,
    next_legal,
    next_to_place,
    pitch_square_beside,
    player_at,
    step_towards,
)

# What `hard` expects from playing the ball, over the dice that it has yet to roll.

UNKNOWN = -9.0  # in the notes, which hold the worth of each pitch square as a target


@compiled
def out_worth(state: State, tables: Tables, style: Style, target: int) -> float:
    """A restart for the opponent, unless the ball goes out off him. Over the own goal line is worst."""
    side, spot = state.to_move, pitch_square_beside(tables, target)
    if is_deflection(state, tables, state.ball, target):
        return style.passing * ball_worth(tables, style, side, spot)
    is_corner = is_on_goal_line(tables, target) and in_frame(tables, side, target) < tables.width
    return -style.out * ball_worth(tables, style, 1 - side, spot) * (1.2 if is_corner else 1.0)


@compiled
def landing_worth(state: State, tables: Tables, style: Style, target: int) -> float:
    """Of the ball's ending on a pitch square."""
    side, barred = state.to_move, barred_by_kick(state, tables)
    if is_empty(state, target):
        return loose_worth(state, tables, style, side, target, barred)
    if count_at(state, 1 - side, target) or (barred >> player_at(state, target)) & 1:
        return -style.turnover * ball_worth(tables, style, 1 - side, target)
    origin, restart = state.ball, state.restart
    state.ball, state.restart = target, OPEN_PLAY
    worth = exposed_worth(state, tables, style, side, tables.carry_turns > 0)
    state.ball, state.restart = origin, restart
    return worth


@compiled
def target_worth(state: State, tables: Tables, style: Style, notes: Array, target: int) -> float:
    side = state.to_move
    if in_zone(tables, side, target, FAR_GOAL):
        reaches_out = keeper_reaches_out(state, tables)
        route = judge_shot(state, tables, 1 - side, state.ball, target, state.in_air, reaches_out)
        return scoring_chance(tables, route) * max(style.goal, 1.0 - style.miss)
    if in_zone(tables, side, target, BORDER):
        return out_worth(state, tables, style, target)
    if notes[target] == UNKNOWN:
        notes[target] = landing_worth(state, tables, style, target)
    lands_on_head = tables.headers and state.in_air and distance(tables, state.ball, target) == state.points
    if lands_on_head and state.headers < tables.max_headers and count_at(state, side, target) and notes[target] > 0:
        return max(notes[target], shot_worth(style, header_chance(state, tables, side, target)))
    return notes[target]


@compiled
def best_target(state: State, tables: Tables, style: Style, notes: Array) -> tuple[int, float]:
    """Of the legal ones. With none, the kick is taken again, which costs nothing."""
    best, most, action = -1, 0.0, next_legal(state, tables, 0)
    while action >= 0:
        worth = target_worth(state, tables, style, notes, in_frame(tables, state.to_move, action))
        best, most = (action, worth) if best < 0 or worth > most else (best, most)
        action = next_legal(state, tables, action + 1)
    return best, most


@compiled
def imagine_play(state: State, tables: Tables, style: Style, notes: Array, points: int, may_bend: bool) -> float:
    """The best target's worth with these dice. The state's points and legal actions are overwritten."""
    state.points, state.may_bend = points, may_bend
    forbid_all(state, tables)
    allow_targets(state, tables)
    return best_target(state, tables, style, notes)[1]


@compiled
def kick_worth(state: State, tables: Tables, style: Style, notes: Array, points: int) -> float:
    """Before the kick die."""
    return (
        imagine_play(state, tables, style, notes, points, False)
        + imagine_play(state, tables, style, notes, points, True)
    ) / 2


# What `hard` expects from running and tackling.

# A plan book has a row for each number of points, with the best plan that costs that many.
GAIN, PLAYER, FIRST_RUN = range(3)
NO_PLAN = -9.0
PENALTY_SCORES = 0.7


@compiled
def present_worth(state: State, tables: Tables, style: Style) -> float:
    return position_worth(state, tables, style, state.to_move, state.carry_count < tables.carry_turns)


@compiled
def worth_with(state: State, tables: Tables, style: Style, player: int, square: int) -> float:
    """The position's worth with the player on that square, and the ball too if he holds it."""
    side, start, ball = state.to_move, state.square[player], state.ball
    carries = state.carry_count + (1 if start == ball and not state.carried else 0)
    if square == ball and state.last_side != side:
        carries = 0
    shape = out_of_shape(state, tables, player, square) - (
        out_of_shape(state, tables, player, start) if start >= 0 else 0.0
    )
    move_player(state, player, square)
    state.ball = square if start == ball else ball
    worth = position_worth(state, tables, style, side, carries < tables.carry_turns)
    move_player(state, player, start)
    state.ball = ball
    return worth - (0.0 if start == ball and not is_keeper(player) else style.shape * shape)


@compiled
def consider(state: State, tables: Tables, style: Style, book: Array, now: float, player: int, square: int) -> None:
    cost = distance(tables, state.square[player], square)
    if cost > state.points or not can_stand(state, tables, player, square):
        return
    first = first_run(state, tables, player, square)
    if first == NOWHERE:
        return
    gain = worth_with(state, tables, style, player, square) - now
    if gain > book[cost, GAIN]:
        book[cost, GAIN], book[cost, PLAYER], book[cost, FIRST_RUN] = gain, player, first


@compiled
def matters(state: State, tables: Tables, player: int, square: int) -> bool:
    """Leaves out runs that are far from the ball, unless they are short or end before the own goal."""
    if distance(tables, state.square[player], square) <= 1 or in_zone(tables, state.to_move, square, OWN_PENALTY_AREA):
        return True
    return not is_keeper(player) and distance(tables, state.ball, square) <= 7


@compiled
def plan_runs(state: State, tables: Tables, style: Style, book: Array, only: int) -> float:
    """Fill the book, trying on each square the holder and the closest other player, or `only` one player.

    Returns the position's worth as it stands.
    """
    side, now = state.to_move, present_worth(state, tables, style)
    holder = player_at(state, state.ball) if holds_ball(state, side) else NOBODY
    busy = 0 if holder == NOBODY else 1 << holder
    for cost in range(len(book)):
        book[cost, GAIN] = NO_PLAN
    for square in range(tables.squares):
        if in_zone(tables, side, square, BORDER) or not is_empty(state, square):
            continue
        if holder != NOBODY and may_carry(state, tables) and (only == NOBODY or only == holder):
            consider(state, tables, style, book, now, holder, square)
        ignored = busy | (state.barred if square == state.ball else 0)
        player = closest_player(state, tables, side, square, ignored) if only == NOBODY else only
        if player != NOBODY and player != holder and matters(state, tables, player, square):
            consider(state, tables, style, book, now, player, square)
    return now


@compiled
def best_plan(style: Style, book: Array, points: int) -> tuple[int, float]:
    """The row of the best plan within the points, or 0 for none, and its gain with the points that it leaves."""
    best, most = 0, style.point * points * 0.5
    for cost in range(1, points + 1):
        gain = book[cost, GAIN] + style.point * (points - cost)
        if book[cost, GAIN] > 0 and (best == 0 or gain > most):
            best, most = cost, gain
    return best, most


@compiled
def tackle_worth(state: State, tables: Tables, style: Style, player: int) -> float:
    """He wins the ball, or is left standing before the holder, or gives away a free kick."""
    side, start, ball = state.to_move, state.square[player], state.ball
    move_player(state, player, ball - step_towards(tables, start, ball))
    lost = defending_worth(state, tables, style, side)
    state.ball = state.square[player]
    won = holding_worth(state, tables, style, side, tables.carry_turns > 0, False)
    state.ball = ball
    move_player(state, player, start)
    tied = (
        min(lost, -PENALTY_SCORES * (1 - style.miss))
        if tables.fouls and in_zone(tables, side, ball, OWN_PENALTY_AREA)
        else lost
    )
    return TACKLE_WINS * (won + lost) + TACKLE_TIES * tied


@compiled
def best_tackle(state: State, tables: Tables, style: Style, points: int, only: int) -> tuple[int, float]:
    """The tackler, or NOBODY, and what his tackle is worth."""
    side, best, most = state.to_move, NOBODY, NO_PLAN
    for player in range(keeper_of(side), keeper_of(side) + (tables.players if holds_ball(state, 1 - side) else 0)):
        if (
            state.square[player] >= 0
            and (only == NOBODY or only == player)
            and can_reach_holder(state, tables, player, points)
        ):
            worth = tackle_worth(state, tables, style, player)
            best, most = (player, worth) if worth > most else (best, most)
    return best, most


# `hard` and `staller`: try each option over the dice of this turn, and judge the position that it leaves.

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


@compiled
def by_style(state: State, tables: Tables, settings: tuple[Style, Style, Array, Array]) -> int:
    """The settings are its style, its style when it can stall, and two arrays to work in."""
    style, when_leading, notes, book = settings
    return by_planning(state, tables, when_leading if can_stall(state, tables) else style, notes, book)


@kernel
def decide_by_style(states: Array, tables: Tables, settings: tuple[Style, Style, Array, Array], actions: Array) -> None:
    for index in range(len(states)):
        actions[index] = by_style(states[index], tables, settings)
