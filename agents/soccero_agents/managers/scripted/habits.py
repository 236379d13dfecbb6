"""The managers that play by rules of thumb, from `beginner` to `medium`, and how they all read the game."""

from typing import Any

import numpy as np

from soccero_agents.managers.shared import can_stand, run_towards
from soccero_gym.compiling import Array, Flag, compiled, kernel, record_dtype
from soccero_gym.toolkit import (
    AIM,
    BLOCKED,
    BORDER,
    CLEAR,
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
    OPEN_PLAY,
    PENALTY,
    PLACE,
    RUN,
    SELECT,
    SHOOT,
    SHOOTING_RANGE,
    TAKER,
    TWO,
    State,
    Tables,
    can_pass_over,
    count_at,
    count_placed,
    distance,
    holds_ball,
    in_frame,
    in_line,
    in_zone,
    is_keeper,
    is_legal,
    judge_route,
    judge_shot,
    keeper_of,
    keeper_reaches_out,
    may_carry,
    may_tackle,
    nearest_field_player,
    nearest_legal,
    next_legal,
    next_to_place,
    offside_line,
    offside_players,
    player_at,
    reach_of,
    square_at,
    two_dice_reach,
    x_of,
    y_of,
)

# Reading the game: the questions that every scripted manager asks of a position.

FAR_AWAY = 1000


@compiled
def rows_to_goal(tables: Tables, side: int, square: int) -> int:
    return tables.height - 1 - y_of(tables, in_frame(tables, side, square))


@compiled
def off_centre(tables: Tables, square: int) -> float:
    return abs(x_of(tables, square) - (tables.width - 1) / 2)


@compiled
def way_to_goal(tables: Tables, side: int, square: int) -> float:
    """The squares that the ball still has to travel, with a surcharge for a narrow angle."""
    wide = off_centre(tables, square)
    return max(rows_to_goal(tables, side, square), wide - (tables.goal_right - tables.goal_left) / 2) + 0.3 * wide


@compiled
def towards_goal(tables: Tables, side: int, square: int, steps: int, short_by: int) -> int:
    """Where that many steps at the middle of the goal lead, stopping `short_by` rows before the goal line."""
    x, y = x_of(tables, in_frame(tables, side, square)), y_of(tables, in_frame(tables, side, square))
    column = x + min(steps, max(-steps, (tables.width - 1) // 2 - x))
    return square_at(tables, side, column, max(1, min(y + steps, tables.height - 1 - short_by)))


@compiled
def steps_to(state: State, tables: Tables, side: int, square: int, ignored: int) -> int:
    """From the side's closest player who is not among the `ignored` bits."""
    fewest = FAR_AWAY
    for player in range(keeper_of(side), keeper_of(side) + tables.players):
        counts = (state.square[player] >= 0) & ((ignored >> player) & 1 == 0)
        fewest = min(fewest, distance(tables, state.square[player], square) if counts else FAR_AWAY)
    return fewest


@compiled
def closest_player(state: State, tables: Tables, side: int, square: int, ignored: int) -> int:
    closest, fewest = NOBODY, FAR_AWAY
    for player in range(keeper_of(side), keeper_of(side) + tables.players):
        counts = (state.square[player] >= 0) & ((ignored >> player) & 1 == 0)
        steps = distance(tables, state.square[player], square) if counts else FAR_AWAY
        closest, fewest = (player, steps) if steps < fewest else (closest, fewest)
    return closest


@compiled
def barred_by_kick(state: State, tables: Tables) -> int:
    """Who may not touch the ball if the side to move plays it now, one bit each."""
    taker = 0 if state.restart == OPEN_PLAY else 1 << player_at(state, state.ball)
    return offside_players(state, tables, state.to_move) | taker


@compiled
def scoring_chance(tables: Tables, route: int) -> float:
    """Of a ball that reaches the goal by such a route."""
    return 0.0 if route == BLOCKED else 1.0 if route == CLEAR else 4 / 6 if tables.more_goals else 3 / 6


@compiled
def read_shot(state: State, tables: Tables, side: int, ball: int) -> tuple[float, float]:
    """The chance that an announced shot from the square scores, and the share of its routes that are open."""
    if not in_zone(tables, side, ball, SHOOTING_RANGE):
        return 0.0, 0.0
    straight, bent, open_routes = 0.0, 0.0, 0.0
    for column in range(tables.goal_left, tables.goal_right + 1):
        target = square_at(tables, side, column, tables.height - 1)
        first = last = scoring_chance(
            tables, judge_route(state, tables, 1 - side, ball, target, False, tables.intercept)
        )
        reaches = two_dice_reach(distance(tables, ball, target))
        if in_line(tables, ball, target):
            straight = max(straight, first * reaches)
        else:
            last = scoring_chance(tables, judge_route(state, tables, 1 - side, target, ball, False, tables.intercept))
        bent = max(bent, max(first, last) * reaches)
        open_routes += first + last
    chance = (straight + bent) / 2
    if tables.air:  # a double flies over everyone
        chance = (5 * chance + 0.7 * two_dice_reach(rows_to_goal(tables, side, ball))) / 6
    return chance, open_routes / (2 * (tables.goal_right - tables.goal_left + 1))


@compiled
def header_chance(state: State, tables: Tables, side: int, ball: int) -> float:
    """That a header from the square scores."""
    x, length, best = x_of(tables, in_frame(tables, side, ball)), rows_to_goal(tables, side, ball), 0.0
    for slant in range(-1, 2 if length <= 6 else -1):
        if tables.goal_left <= x + slant * length <= tables.goal_right:
            target = square_at(tables, side, x + slant * length, tables.height - 1)
            route = judge_route(state, tables, 1 - side, ball, target, True, tables.intercept)
            best = max(best, scoring_chance(tables, route) * (7 - length) / 6)
    return best


@compiled
def turns_left(state: State, tables: Tables) -> int:
    """In this half, this one included."""
    return tables.turns_per_half - state.turn


# `easy` and `medium`: rules of thumb, with no look-ahead.
#
# Both win the ball, carry it at the goal, and shoot. A `careful` manager, which `medium` is, also looks for a sight of
# goal, tackles from a distance, blocks, and brings a player up for a restart.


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
        reaches_out = keeper_reaches_out(state, tables)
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
        return nearest_legal(state, tables, in_frame(tables, side, tables.goal_mouth))
    short_by = max(
        tables.goal_area_depth + 1, tables.height - 1 - offside_line(state, tables, attack) if side == attack else 0
    )
    return nearest_legal(state, tables, towards_goal(tables, attack, state.ball, 4 if side == attack else 2, short_by))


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
    return nearest_legal(
        state, tables, in_frame(tables, side, tables.goal_mouth + tables.width * tables.goal_area_depth)
    )


@kernel
def decide_by_habit(states: Array, tables: Tables, careful: bool, actions: Array) -> None:
    for index in range(len(states)):
        actions[index] = by_habit(states[index], tables, careful)


# `beginner`, `novice` and `amateur`: `easy` before it had learnt the game. Their faults are habits, never chance.
#
# All three jog to the ball on one die, make one run a turn and waste the other points, and nobody else moves.


class Skills:
    passes: Flag  # kicks on two dice, to a teammate or into space; without it, pokes the ball on one die
    angles: Flag  # shoots from an angle; without it, only from straight before the middle of the goal
    presses: Flag  # goes for a holder anywhere; without it, only in its own half
    dribbles: Flag


SKILLS = record_dtype(Skills)


def skills_record(*learnt: str) -> Any:
    skills = np.zeros(1, SKILLS)[0]
    for name in learnt:
        skills[name] = True
    return skills


@compiled
def dares_shoot(state: State, tables: Tables, skills: Skills) -> bool:
    is_near = rows_to_goal(tables, state.to_move, state.ball) <= tables.goal_area_depth + 5
    return is_near and (skills.angles or off_centre(tables, state.ball) < 1)


@compiled
def stands_and_watches(state: State, tables: Tables, skills: Skills) -> bool:
    in_far_half = 2 * rows_to_goal(tables, state.to_move, state.ball) < tables.height
    return in_far_half and holds_ball(state, 1 - state.to_move) and not skills.presses


@compiled
def declare_by_skills(state: State, tables: Tables, skills: Skills) -> int:
    if is_legal(state, tables.squares + SHOOT) and (state.restart == PENALTY or dares_shoot(state, tables, skills)):
        return SHOOT
    return TWO if skills.passes and holds_ball(state, state.to_move) else ONE


@compiled
def poke(state: State, tables: Tables) -> int:
    """As near to the goal as the ball will go, whoever stands there."""
    best, least = -1, 1e9
    action = next_legal(state, tables, 0)
    while action >= 0:
        way = way_to_goal(tables, state.to_move, in_frame(tables, state.to_move, action))
        if way < least:
            best, least = action, way
        action = next_legal(state, tables, action + 1)
    return best


@compiled
def by_skills(state: State, tables: Tables, skills: Skills) -> int:
    if state.phase == DECLARE:
        return tables.squares + declare_by_skills(state, tables, skills)
    if state.phase == SELECT and (state.spent or stands_and_watches(state, tables, skills)):
        return tables.squares + DONE
    if state.phase == SELECT and not skills.dribbles and is_legal(state, tables.squares + KICK):
        return tables.squares + KICK
    if state.phase == AIM and not skills.passes:
        return poke(state, tables)
    return by_habit(state, tables, False)


@kernel
def decide_by_skills(states: Array, tables: Tables, skills: Skills, actions: Array) -> None:
    for index in range(len(states)):
        actions[index] = by_skills(states[index], tables, skills)
