"""`easy` and `medium`: rules of thumb, with no look-ahead.

Both win the ball, carry it at the goal, and shoot. A `careful` manager, which `medium` is, also
looks for a sight of goal, tackles from a distance, blocks, and brings a player up for a restart.
"""

from soccero_agents.managers.common.footwork import can_stand, run_towards
from soccero_agents.managers.scripted.reading import (
    barred_by_kick,
    closest_player,
    header_chance,
    read_shot,
    rows_to_goal,
    scoring_chance,
    steps_to,
    towards_goal,
    turns_left,
    way_to_goal,
)
from soccero_gym.compiling import Array, compiled, kernel
from soccero_gym.toolkit import (
    AIM,
    BORDER,
    DECLARE,
    DONE,
    FAR_GOAL,
    FAR_GOAL_AREA,
    HANDS,
    HEAD,
    HEADER,
    KICK,
    LIFT,
    NOBODY,
    NOWHERE,
    ONE,
    PENALTY,
    PLACE,
    RUN,
    SELECT,
    SHOOT,
    TAKER,
    TWO,
    State,
    Tables,
    can_pass_over,
    count_at,
    count_placed,
    holds_ball,
    in_frame,
    in_zone,
    is_keeper,
    is_legal,
    judge_shot,
    keeper_of,
    may_carry,
    may_tackle,
    nearest_field_player,
    next_legal,
    next_to_place,
    offside_line,
    player_at,
    reach_of,
    squared_distance,
)


@compiled
def fancies_shot(state: State, tables: Tables, careful: bool) -> bool:
    """From further out when the ball can be carried no closer, and from anywhere in the last turn."""
    if state.restart == PENALTY or turns_left(state, tables) <= 1:
        return True
    if not careful:
        return rows_to_goal(tables, state.to_move, state.ball) <= (6 if may_carry(state, tables) else 10)
    return read_shot(state, tables, state.to_move, state.ball)[0] >= (0.5 if may_carry(state, tables) else 0.05)


@compiled
def declare(state: State, tables: Tables, careful: bool) -> int:
    side = state.to_move
    if is_legal(state, tables.squares + SHOOT) and fancies_shot(state, tables, careful):
        return SHOOT
    if careful and is_legal(state, tables.squares + HANDS):
        return HANDS
    if holds_ball(state, 1 - side) and reach_of(state, tables, side) >= (0.3 if careful else 0.8):
        return ONE
    return TWO


@compiled
def rate_carry(state: State, tables: Tables, square: int) -> float:
    """Ground gained, and a sight of goal."""
    return 25 * read_shot(state, tables, state.to_move, square)[0] - way_to_goal(tables, state.to_move, square)


@compiled
def best_carry(state: State, tables: Tables) -> int:
    """The end of the best run in the three forward directions, or the ball's square if none improves on it."""
    holder, best, best_rating = player_at(state, state.ball), state.ball, rate_carry(state, tables, state.ball)
    for slant in range(-1, 2):
        square = state.ball
        for _ in range(state.points):
            square += (tables.width + slant) * (1 - 2 * state.to_move)
            if not can_pass_over(state, tables, holder, square):
                break
            rating = rate_carry(state, tables, square) if can_stand(state, tables, holder, square) else best_rating
            best, best_rating = (square, rating) if rating > best_rating else (best, best_rating)
    return best


@compiled
def errand(state: State, tables: Tables, careful: bool) -> int:
    """Where someone should be: the holder before the goal, or another player on the ball or in its way."""
    side = state.to_move
    if holds_ball(state, side) and careful and may_carry(state, tables):
        return best_carry(state, tables)
    if holds_ball(state, side):
        return towards_goal(tables, side, state.ball, tables.height, tables.goal_area_depth + 1)
    if careful and holds_ball(state, 1 - side):
        return towards_goal(tables, 1 - side, state.ball, 1, 1)
    return state.ball


@compiled
def tackler(state: State, tables: Tables) -> int:
    for player in range(keeper_of(state.to_move) + 1, keeper_of(state.to_move) + tables.players):
        if state.square[player] >= 0 and may_tackle(state, tables, player):
            return player
    return NOBODY


@compiled
def select(state: State, tables: Tables, careful: bool) -> int:
    side, target = state.to_move, errand(state, tables, careful)
    if holds_ball(state, side):
        holder = player_at(state, state.ball)
        if may_carry(state, tables) and not is_keeper(holder) and run_towards(state, tables, holder, target) != NOWHERE:
            return in_frame(tables, side, state.ball)
        return tables.squares + (DONE if state.spent else KICK)
    player = tackler(state, tables)
    if player != NOBODY:
        return in_frame(tables, side, state.square[player])
    ignored = state.barred | 1 << keeper_of(side)
    for _ in range(2 if careful else 1):  # if the closest player can get no closer, the next one helps him
        player = closest_player(state, tables, side, target, ignored)
        if player == NOBODY:
            break
        if run_towards(state, tables, player, target) != NOWHERE:
            return in_frame(tables, side, state.square[player])
        ignored |= 1 << player
    return tables.squares + DONE


@compiled
def run(state: State, tables: Tables, careful: bool) -> int:
    if may_tackle(state, tables, state.runner):
        return in_frame(tables, state.to_move, state.ball)
    square = run_towards(state, tables, state.runner, errand(state, tables, careful))
    action = in_frame(tables, state.to_move, max(0, square))
    return action if is_legal(state, action) else next_legal(state, tables, 0)


@compiled
def rate_target(state: State, tables: Tables, target: int, barred: int, careful: bool) -> float:
    """A goal, then a teammate, then a space, and the further forward the better. Never a gift, if there is a choice."""
    side = state.to_move
    ground = -way_to_goal(tables, side, target)
    if in_zone(tables, side, target, FAR_GOAL):
        reaches_out = tables.intercept or state.restart == PENALTY
        route = judge_shot(state, tables, 1 - side, state.ball, target, state.in_air, reaches_out)
        return 100 + (scoring_chance(tables, route) if careful else 0.0)
    if in_zone(tables, side, target, BORDER | FAR_GOAL_AREA) or count_at(state, 1 - side, target):
        return ground - 30
    if count_at(state, side, target):
        return ground - 30 if (barred >> player_at(state, target)) & 1 else ground + (14 if careful else 6)
    return ground + (min(8, steps_to(state, tables, 1 - side, target, 0)) if careful else 0)


@compiled
def aim(state: State, tables: Tables, careful: bool) -> int:
    barred = barred_by_kick(state, tables)
    best, best_rating, action = -1, -1e9, next_legal(state, tables, 0)
    while action >= 0:
        rating = rate_target(state, tables, in_frame(tables, state.to_move, action), barred, careful)
        best, best_rating = (action, rating) if rating > best_rating else (best, best_rating)
        action = next_legal(state, tables, action + 1)
    return best


@compiled
def legal_nearest(state: State, tables: Tables, square: int) -> int:
    """The legal action whose square is nearest to this one."""
    wanted = in_frame(tables, state.to_move, square)
    if is_legal(state, wanted):
        return wanted
    best, least, action = -1, 1 << 30, next_legal(state, tables, 0)
    while 0 <= action < tables.squares and least > 1:
        gap = squared_distance(tables, action, wanted)
        best, least = (action, gap) if gap < least else (best, least)
        action = next_legal(state, tables, action + 1)
    return best


@compiled
def lift(state: State, tables: Tables, careful: bool) -> int:
    """One free move, by the player who is furthest forward."""
    side = state.to_move
    if not careful or count_placed(state, side) >= 1 or state.restart == PENALTY:
        return tables.squares + DONE
    forward, action = tables.squares + DONE, next_legal(state, tables, 0)
    while action < tables.squares:
        forward = forward if is_keeper(player_at(state, in_frame(tables, side, action))) else action
        action = next_legal(state, tables, action + 1)
    return forward


@compiled
def place(state: State, tables: Tables) -> int:
    """A keeper goes back to his goal. An attacker offers a short pass, onside; a defender stands in its way."""
    side, attack = state.to_move, state.turn_side
    if is_keeper(next_to_place(state, tables)):
        return legal_nearest(state, tables, in_frame(tables, side, tables.goal_mouth))
    short_by = max(
        tables.goal_area_depth + 1, tables.height - 1 - offside_line(state, tables, attack) if side == attack else 0
    )
    return legal_nearest(state, tables, towards_goal(tables, attack, state.ball, 4 if side == attack else 2, short_by))


@compiled
def by_habit(state: State, tables: Tables, careful: bool) -> int:
    side = state.to_move
    if state.phase == DECLARE:
        return tables.squares + declare(state, tables, careful)
    if state.phase == SELECT:
        return select(state, tables, careful)
    if state.phase == RUN:
        return run(state, tables, careful)
    if state.phase == AIM:
        return aim(state, tables, careful)
    if state.phase == HEADER:
        return tables.squares + (HEAD if header_chance(state, tables, side, state.ball) >= 0.3 else DONE)
    if state.phase == TAKER:
        return in_frame(tables, side, state.square[nearest_field_player(state, tables, side, state.ball)])
    if state.phase == LIFT:
        return lift(state, tables, careful)
    if state.phase == PLACE:
        return place(state, tables)
    return legal_nearest(
        state, tables, in_frame(tables, side, tables.goal_mouth + tables.width * tables.goal_area_depth)
    )


@kernel
def decide_by_habit(states: Array, tables: Tables, careful: bool, actions: Array) -> None:
    for index in range(len(states)):
        actions[index] = by_habit(states[index], tables, careful)
