"""`easy` and `medium`: rules of thumb, with no look-ahead.

Both win the ball, carry it at the goal, and shoot. A `careful` manager, which `medium` is, also
looks for a sight of goal, tackles from a distance, blocks, and brings a player up for a restart.
"""

from soccero_agents.scripted.footwork import can_stand, run_towards
from soccero_agents.scripted.reading import (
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
from soccero_gym.engine.actions import is_legal, next_legal
from soccero_gym.engine.board import in_frame, in_zone, squared_distance
from soccero_gym.engine.free_moves import count_placed, next_to_place
from soccero_gym.engine.names import (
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
)
from soccero_gym.engine.players import (
    count_at,
    holds_ball,
    is_keeper,
    keeper_of,
    nearest_field_player,
    player_at,
)
from soccero_gym.engine.possession import offside_line
from soccero_gym.engine.routes import judge_shot
from soccero_gym.engine.running import can_pass_over, may_carry, may_tackle
from soccero_gym.engine.state import State
from soccero_gym.engine.tables import Tables
from soccero_gym.envs.threats import reach_of


@compiled
def fancies_shot(state: State, rules: Tables, careful: bool) -> bool:
    """From further out when the ball can be carried no closer, and from anywhere in the last turn."""
    if state.restart == PENALTY or turns_left(state, rules) <= 1:
        return True
    if not careful:
        return rows_to_goal(rules, state.to_move, state.ball) <= (6 if may_carry(state, rules) else 10)
    return read_shot(state, rules, state.to_move, state.ball)[0] >= (0.5 if may_carry(state, rules) else 0.05)


@compiled
def declare(state: State, rules: Tables, careful: bool) -> int:
    side = state.to_move
    if is_legal(state, rules.squares + SHOOT) and fancies_shot(state, rules, careful):
        return SHOOT
    if careful and is_legal(state, rules.squares + HANDS):
        return HANDS
    if holds_ball(state, 1 - side) and reach_of(state, rules, side) >= (0.3 if careful else 0.8):
        return ONE
    return TWO


@compiled
def rate_carry(state: State, rules: Tables, square: int) -> float:
    """Ground gained, and a sight of goal."""
    return 25 * read_shot(state, rules, state.to_move, square)[0] - way_to_goal(rules, state.to_move, square)


@compiled
def best_carry(state: State, rules: Tables) -> int:
    """The end of the best run in the three forward directions, or the ball's square if none improves on it."""
    holder, best, best_rating = player_at(state, state.ball), state.ball, rate_carry(state, rules, state.ball)
    for slant in range(-1, 2):
        square = state.ball
        for _ in range(state.points):
            square += (rules.width + slant) * (1 - 2 * state.to_move)
            if not can_pass_over(state, rules, holder, square):
                break
            rating = rate_carry(state, rules, square) if can_stand(state, rules, holder, square) else best_rating
            best, best_rating = (square, rating) if rating > best_rating else (best, best_rating)
    return best


@compiled
def errand(state: State, rules: Tables, careful: bool) -> int:
    """Where someone should be: the holder before the goal, or another player on the ball or in its way."""
    side = state.to_move
    if holds_ball(state, side) and careful and may_carry(state, rules):
        return best_carry(state, rules)
    if holds_ball(state, side):
        return towards_goal(rules, side, state.ball, rules.height, rules.goal_area_depth + 1)
    if careful and holds_ball(state, 1 - side):
        return towards_goal(rules, 1 - side, state.ball, 1, 1)
    return state.ball


@compiled
def tackler(state: State, rules: Tables) -> int:
    for player in range(keeper_of(state.to_move) + 1, keeper_of(state.to_move) + rules.players):
        if state.square[player] >= 0 and may_tackle(state, rules, player):
            return player
    return NOBODY


@compiled
def select(state: State, rules: Tables, careful: bool) -> int:
    side, target = state.to_move, errand(state, rules, careful)
    if holds_ball(state, side):
        holder = player_at(state, state.ball)
        if may_carry(state, rules) and not is_keeper(holder) and run_towards(state, rules, holder, target) != NOWHERE:
            return in_frame(rules, side, state.ball)
        return rules.squares + (DONE if state.spent else KICK)
    player = tackler(state, rules)
    if player != NOBODY:
        return in_frame(rules, side, state.square[player])
    ignored = state.barred | 1 << keeper_of(side)
    for _ in range(2 if careful else 1):  # if the closest player can get no closer, the next one helps him
        player = closest_player(state, rules, side, target, ignored)
        if player == NOBODY:
            break
        if run_towards(state, rules, player, target) != NOWHERE:
            return in_frame(rules, side, state.square[player])
        ignored |= 1 << player
    return rules.squares + DONE


@compiled
def run(state: State, rules: Tables, careful: bool) -> int:
    if may_tackle(state, rules, state.runner):
        return in_frame(rules, state.to_move, state.ball)
    square = run_towards(state, rules, state.runner, errand(state, rules, careful))
    action = in_frame(rules, state.to_move, max(0, square))
    return action if is_legal(state, action) else next_legal(state, rules, 0)


@compiled
def rate_target(state: State, rules: Tables, target: int, barred: int, careful: bool) -> float:
    """A goal, then a teammate, then a space, and the further forward the better. Never a gift, if there is a choice."""
    side = state.to_move
    ground = -way_to_goal(rules, side, target)
    if in_zone(rules, side, target, FAR_GOAL):
        reaches_out = rules.intercept or state.restart == PENALTY
        route = judge_shot(state, rules, 1 - side, state.ball, target, state.in_air, reaches_out)
        return 100 + (scoring_chance(rules, route) if careful else 0.0)
    if in_zone(rules, side, target, BORDER | FAR_GOAL_AREA) or count_at(state, 1 - side, target):
        return ground - 30
    if count_at(state, side, target):
        return ground - 30 if (barred >> player_at(state, target)) & 1 else ground + (14 if careful else 6)
    return ground + (min(8, steps_to(state, rules, 1 - side, target, 0)) if careful else 0)


@compiled
def aim(state: State, rules: Tables, careful: bool) -> int:
    barred = barred_by_kick(state, rules)
    best, best_rating, action = -1, -1e9, next_legal(state, rules, 0)
    while action >= 0:
        rating = rate_target(state, rules, in_frame(rules, state.to_move, action), barred, careful)
        best, best_rating = (action, rating) if rating > best_rating else (best, best_rating)
        action = next_legal(state, rules, action + 1)
    return best


@compiled
def legal_nearest(state: State, rules: Tables, square: int) -> int:
    """The legal action whose square is nearest to this one."""
    wanted = in_frame(rules, state.to_move, square)
    if is_legal(state, wanted):
        return wanted
    best, least, action = -1, 1 << 30, next_legal(state, rules, 0)
    while 0 <= action < rules.squares and least > 1:
        gap = squared_distance(rules, action, wanted)
        best, least = (action, gap) if gap < least else (best, least)
        action = next_legal(state, rules, action + 1)
    return best


@compiled
def lift(state: State, rules: Tables, careful: bool) -> int:
    """One free move, by the player who is furthest forward."""
    side = state.to_move
    if not careful or count_placed(state, side) >= 1 or state.restart == PENALTY:
        return rules.squares + DONE
    forward, action = rules.squares + DONE, next_legal(state, rules, 0)
    while action < rules.squares:
        forward = forward if is_keeper(player_at(state, in_frame(rules, side, action))) else action
        action = next_legal(state, rules, action + 1)
    return forward


@compiled
def place(state: State, rules: Tables) -> int:
    """A keeper goes back to his goal. An attacker offers a short pass, onside; a defender stands in its way."""
    side, attack = state.to_move, state.turn_side
    if is_keeper(next_to_place(state, rules)):
        return legal_nearest(state, rules, in_frame(rules, side, rules.goal_mouth))
    short_by = max(
        rules.goal_area_depth + 1, rules.height - 1 - offside_line(state, rules, attack) if side == attack else 0
    )
    return legal_nearest(state, rules, towards_goal(rules, attack, state.ball, 4 if side == attack else 2, short_by))


@compiled
def by_habit(state: State, rules: Tables, careful: bool) -> int:
    side = state.to_move
    if state.phase == DECLARE:
        return rules.squares + declare(state, rules, careful)
    if state.phase == SELECT:
        return select(state, rules, careful)
    if state.phase == RUN:
        return run(state, rules, careful)
    if state.phase == AIM:
        return aim(state, rules, careful)
    if state.phase == HEADER:
        return rules.squares + (HEAD if header_chance(state, rules, side, state.ball) >= 0.3 else DONE)
    if state.phase == TAKER:
        return in_frame(rules, side, state.square[nearest_field_player(state, rules, side, state.ball)])
    if state.phase == LIFT:
        return lift(state, rules, careful)
    if state.phase == PLACE:
        return place(state, rules)
    return legal_nearest(state, rules, in_frame(rules, side, rules.goal_mouth + rules.width * rules.goal_area_depth))


@kernel
def decide_by_habit(states: Array, rules: Tables, careful: bool, actions: Array) -> None:
    for index in range(len(states)):
        actions[index] = by_habit(states[index], rules, careful)
