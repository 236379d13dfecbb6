"""What `hard` expects from running and tackling."""

from soccero_agents.managers.common.footwork import can_stand, first_run
from soccero_agents.managers.scripted.judgement import (
    TACKLE_TIES,
    TACKLE_WINS,
    defending_worth,
    holding_worth,
    out_of_shape,
    position_worth,
)
from soccero_agents.managers.scripted.reading import closest_player
from soccero_agents.managers.scripted.style import Style
from soccero_gym.compiling import Array, compiled
from soccero_gym.toolkit import (
    BORDER,
    NOBODY,
    NOWHERE,
    OWN_PENALTY_AREA,
    State,
    Tables,
    can_reach_holder,
    distance,
    holds_ball,
    in_zone,
    is_empty,
    is_keeper,
    keeper_of,
    may_carry,
    move_player,
    player_at,
    step_towards,
)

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
