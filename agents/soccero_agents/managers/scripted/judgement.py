"""What a position is worth to `hard` and `staller`, in goals, from what either side could do next."""

from typing import Annotated, Any

import numpy as np

from soccero_agents.managers.scripted.habits import read_shot, steps_to, towards_goal, way_to_goal
from soccero_gym.compiling import compiled, record_dtype
from soccero_gym.toolkit import (
    BLOCKED,
    BORDER,
    CORNER,
    DIRECT,
    FAR_GOAL_AREA,
    OPEN_PLAY,
    OWN_GOAL_AREA,
    PENALTY,
    State,
    Tables,
    distance,
    holds_ball,
    in_frame,
    in_line,
    in_zone,
    is_empty,
    is_keeper,
    judge_shot,
    keeper_of,
    offside_players,
    reach_of,
    row_in_frame,
    side_of,
    toggle_occupied,
    two_dice_reach,
    x_of,
    y_of,
)

# What `hard` and `staller` think things are worth. The unit is a goal.

Weight = Annotated[float, np.float64]


class Style:
    goal: Weight  # scoring, less the kick-off that the opponent then has
    miss: Weight  # the cost of a shot that fails
    ball: Weight  # having the ball, anywhere
    ground: Weight  # more for a whole pitch length of progress
    danger: Weight  # more for being within a run of a shot
    danger_range: Weight  # where half of that is reached, in squares
    cover: Weight  # the share of a carry's worth that closed routes at its end take away
    carry: Weight  # a carry yet to be made, against the ball's worth where it is
    crowd: Weight  # the share that each defender near its end takes away
    passing: Weight  # the share of the receiver's worth that a pass keeps
    marking: Weight  # the share of that which a marker takes away
    stuck: Weight  # the share of the ball's worth that is left with no shot, carry or pass
    choice: Weight  # the share of the second-best option that counts too
    block: Weight  # how much the opponent's best block is feared, against its true effect
    second_block: Weight  # the share of a shot with few routes that further defenders take away
    patience: Weight  # the share of the ball's worth that is left after waiting a turn
    risk: Weight  # how much a tackle is feared, against its true odds
    turnover: Weight  # the opponent's ball after one, against any other
    press: Weight  # having a tackle ready on the holder
    pick_up: Weight  # the share of the ball's worth that is left to a player who must run to it
    out: Weight  # the opponent's restart, against his ball in open play
    shape: Weight  # each square that a player is away from his post
    point: Weight  # each point left for other players


STYLE = record_dtype(Style)

# Tuned by an evolution strategy, in games against itself, `medium` and `random` under both rule sets.
HARD = {
    "goal": 0.75,
    "miss": 0.032,
    "ball": 0.012,
    "ground": 0.093,
    "danger": 0.2,
    "danger_range": 10.2,
    "cover": 0.22,
    "carry": 1.3,
    "crowd": 0.0059,
    "passing": 0.68,
    "marking": 0.31,
    "stuck": 0.29,
    "choice": 0.25,
    "block": 0.67,
    "patience": 0.8,
    "risk": 0.44,
    "turnover": 1.3,
    "press": 0.013,
    "pick_up": 0.76,
    "out": 0.94,
    "shape": 0.00035,
    "point": 0.00029,
    "second_block": 0.19,
}

# With a lead, only the ball matters, a little more the further it is from the own goal.
STALLING = {**HARD, "goal": 0.0, "miss": 0.5, "ball": 0.4, "ground": 0.1, "danger": 0.0, "risk": 1.5}


def style_record(weights: dict[str, float]) -> Any:
    style = np.zeros(1, STYLE)[0]
    for name in style.dtype.names:
        style[name] = weights[name]
    return style


# What a position is worth to a side, in goals, from what either side could do next.

TACKLE_WINS, TACKLE_TIES = 15 / 36, 6 / 36
USUAL_RUN = 7


@compiled
def ball_worth(tables: Tables, style: Style, side: int, square: int) -> float:
    """Of having the ball on that square, free to carry it, before looking at any player."""
    way = way_to_goal(tables, side, square)
    remoteness = (way / style.danger_range) * (way / style.danger_range)
    return style.ball + style.ground * (1 - way / tables.height) + style.danger / (1 + remoteness * remoteness)


@compiled
def shot_worth(style: Style, chance: float) -> float:
    return chance * style.goal - (1 - chance) * style.miss


@compiled
def carry_worth(state: State, tables: Tables, style: Style, side: int) -> float:
    """Less if the place that a usual run leads to is crowded, or has no sight of goal."""
    arrival, crowd = towards_goal(tables, side, state.ball, USUAL_RUN, tables.goal_area_depth + 3), 0.0
    for opponent in range(keeper_of(1 - side) + 1, keeper_of(1 - side) + tables.players):
        crowd += (
            max(0, 5 - distance(tables, state.square[opponent], arrival)) / 5 if state.square[opponent] >= 0 else 0.0
        )
    chance, open_routes = read_shot(state, tables, side, arrival)
    cover = style.cover * (
        two_dice_reach(tables.height - 1 - row_in_frame(tables, side, arrival)) - (chance + open_routes) / 2
    )
    return style.carry * ball_worth(tables, style, side, state.ball) * (1 - max(0.0, cover)) / (1 + style.crowd * crowd)


@compiled
def pass_worth(state: State, tables: Tables, style: Style, side: int) -> float:
    """The best pass, and the second best for when the dice deny the first."""
    fallback = style.stuck * ball_worth(tables, style, side, state.ball)
    offside, best, best_chance, second = offside_players(state, tables, side), 0.0, 0.0, 0.0
    for player in range(keeper_of(side), keeper_of(side) + tables.players):
        square = state.square[player]
        if square < 0 or square == state.ball or (offside >> player) & 1:
            continue
        chance = two_dice_reach(distance(tables, state.ball, square)) * (
            1.0 if in_line(tables, state.ball, square) else 0.5
        )
        worth = style.passing * ball_worth(tables, style, side, square)
        if (
            chance * (worth - fallback) <= second
            or judge_shot(state, tables, side, state.ball, square, False, False) == BLOCKED
        ):
            continue
        gain = chance * (worth * (1 - style.marking / steps_to(state, tables, 1 - side, square, 0)) - fallback)
        best, best_chance, second = (gain, chance, best) if gain > best else (best, best_chance, max(second, gain))
    return fallback + best + (1.1 - best_chance) * second


@compiled
def after_block(state: State, tables: Tables, style: Style, side: int, chance: float) -> float:
    """The shot's chance if the opponent first sends a defender to the best of the three squares before the ball."""
    least = chance
    for slant in range(-1, 2 if chance > 0.15 else -1):
        square = state.ball + (tables.width + slant) * (1 - 2 * side)
        if is_empty(state, square) and not in_zone(tables, side, square, BORDER):
            toggle_occupied(state, 1 - side, square)
            blocked = read_shot(state, tables, side, state.ball)[0]
            toggle_occupied(state, 1 - side, square)
            gets_there = two_dice_reach(steps_to(state, tables, 1 - side, square, 0))
            least = min(least, chance - style.block * gets_there * (chance - blocked))
    return least


@compiled
def holding_worth(state: State, tables: Tables, style: Style, side: int, can_carry: bool, blockable: bool) -> float:
    """Of the side's best option with the ball: a shot, a carry or a pass."""
    chance, open_routes = 0.0, 0.0
    if state.restart == OPEN_PLAY or state.restart == DIRECT or state.restart == CORNER or state.restart == PENALTY:
        chance, open_routes = read_shot(state, tables, side, state.ball)
    if blockable and chance > 0:
        chance = after_block(state, tables, style, side, chance) * (1 - style.second_block * (1 - open_routes))
    shot, played = shot_worth(style, chance), pass_worth(state, tables, style, side)
    moved = max(played, carry_worth(state, tables, style, side)) if can_carry else played
    return max(shot, moved) + style.choice * max(0.0, min(shot, moved))


@compiled
def loose_worth(state: State, tables: Tables, style: Style, side: int, ball: int, barred: int) -> float:
    """A race for the ball, in which the opponent runs first."""
    ours, theirs = ball_worth(tables, style, side, ball), ball_worth(tables, style, 1 - side, ball)
    if in_zone(tables, side, ball, OWN_GOAL_AREA | FAR_GOAL_AREA):
        return ours * style.stuck if in_zone(tables, side, ball, OWN_GOAL_AREA) else -theirs
    their_steps, our_steps = (
        steps_to(state, tables, 1 - side, ball, barred),
        steps_to(state, tables, side, ball, barred),
    )
    they_reach, we_reach = two_dice_reach(their_steps), two_dice_reach(our_steps)
    later = we_reach * ours - (1 - we_reach) * theirs / 2
    return style.pick_up * ((1 - they_reach) * later - they_reach * theirs) + style.point * (their_steps - our_steps)


@compiled
def exposed_worth(state: State, tables: Tables, style: Style, side: int, can_carry: bool) -> float:
    """Of holding the ball with the opponent to move, who may block or tackle."""
    worth = style.patience * holding_worth(state, tables, style, side, can_carry, True)
    lost = style.turnover * ball_worth(tables, style, 1 - side, state.ball)
    return worth - style.risk * TACKLE_WINS * reach_of(state, tables, 1 - side) * (worth + lost)


@compiled
def defending_worth(state: State, tables: Tables, style: Style, side: int) -> float:
    """Of the opponent's holding the ball, with him to move."""
    can_carry = state.restart == OPEN_PLAY and state.carry_count < tables.carry_turns
    return style.press * reach_of(state, tables, side) - holding_worth(state, tables, style, 1 - side, can_carry, False)


@compiled
def position_worth(state: State, tables: Tables, style: Style, side: int, can_carry: bool) -> float:
    """When the side has finished its runs, or its free moves."""
    if holds_ball(state, 1 - side):
        return defending_worth(state, tables, style, side)
    if not holds_ball(state, side):
        return loose_worth(state, tables, style, side, state.ball, state.barred)
    if state.restart != OPEN_PLAY:
        return holding_worth(state, tables, style, side, False, True)
    return exposed_worth(state, tables, style, side, can_carry)


@compiled
def out_of_shape(state: State, tables: Tables, player: int, square: int) -> float:
    """How far the square is from his post. Defenders' posts are before the goal; the others' follow the ball."""
    side = side_of(player)
    home, here = in_frame(tables, side, tables.formation[player]), in_frame(tables, side, square)
    if is_keeper(player):
        return 3 * distance(tables, here, tables.goal_mouth)
    middle, x, y = (tables.width - 1) / 2, x_of(tables, home), y_of(tables, home)
    is_defender = 4 * y < tables.height
    column = middle + (x - middle) * (0.4 if is_defender else 0.7)
    row = (
        max(tables.goal_area_depth + 1.0, 0.6 * y)
        if is_defender
        else y + 0.5 * (row_in_frame(tables, side, state.ball) - tables.height / 3)
    )
    return max(abs(x_of(tables, here) - column), abs(y_of(tables, here) - row))
