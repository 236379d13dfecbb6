"""A position in a few numbers that mean the same on any board: what the goal model is shown.

They are seen from the attack, which is the side that holds the ball, or else the side to move.
"""

import numpy as np

from soccero_agents.managers.scripted.habits import (
    off_centre,
    read_shot,
    rows_to_goal,
    steps_to,
    towards_goal,
    turns_left,
)
from soccero_agents.managers.scripted.judgement import HARD, Style, after_block, pass_worth, style_record
from soccero_agents.managers.shared import on, put
from soccero_gym import Games
from soccero_gym.compiling import Array, compiled, kernel
from soccero_gym.toolkit import (
    BORDER,
    CORNER,
    DIRECT,
    OPEN_PLAY,
    PENALTY,
    State,
    Tables,
    can_pass_over,
    distance,
    holds_ball,
    in_zone,
    keeper_of,
    reach_of,
    tables_of,
    two_dice_reach,
)

FEATURES = 46
LONGEST_CARRY = 11
STYLE = style_record(HARD)


@compiled
def players_ahead(state: State, tables: Tables, side: int, attack: int) -> float:
    """The share of the side's players who are nearer than the ball to the goal that `attack` plays towards."""
    count = 0
    for player in range(keeper_of(side) + 1, keeper_of(side) + tables.players):
        square = state.square[player]
        if square >= 0 and rows_to_goal(tables, attack, square) < rows_to_goal(tables, attack, state.ball):
            count += 1
    return count / tables.players


@compiled
def crowd(state: State, tables: Tables, side: int, square: int) -> float:
    """The side's field players near the square, each counting more the nearer he is."""
    total = 0.0
    for player in range(keeper_of(side) + 1, keeper_of(side) + tables.players):
        if state.square[player] >= 0:
            total += max(0, 6 - distance(tables, state.square[player], square)) / 12
    return total


@compiled
def after_carry(state: State, tables: Tables, side: int) -> tuple[float, float]:
    """Over two dice, the best shot and the most open goal that one forward run with the ball can reach."""
    runner = keeper_of(side) + 1
    best_shot, best_sight = read_shot(state, tables, side, state.ball)
    shot, sight = best_shot, best_sight
    open_slants = 0b111
    for steps in range(1, LONGEST_CARRY + 1):
        shot_before, sight_before = best_shot, best_sight
        for slant in range(3):
            square = state.ball + steps * (tables.width + slant - 1) * (1 - 2 * side)
            if (open_slants >> slant) & 1 and can_pass_over(state, tables, runner, square):
                chance, routes = read_shot(state, tables, side, square)
                best_shot = max(best_shot, chance)
                best_sight = max(best_sight, chance * routes)
            else:
                open_slants &= ~(1 << slant)
        shot += two_dice_reach(steps) * (best_shot - shot_before)
        sight += two_dice_reach(steps) * (best_sight - sight_before)
    return shot, sight


@compiled
def write_threat(state: State, tables: Tables, side: int, out: Array) -> None:
    """Ten numbers: what the side could do if it had the ball where it is."""
    chance, routes = read_shot(state, tables, side, state.ball)
    carried_shot, carried_sight = after_carry(state, tables, side)
    arrival = towards_goal(tables, side, state.ball, 7, tables.goal_area_depth + 2)
    steps = steps_to(state, tables, side, state.ball, state.barred)
    put(out, 0, (chance, routes, carried_shot, carried_sight, min(rows_to_goal(tables, side, state.ball), 26) / 13))
    put(out, 5, (crowd(state, tables, 1 - side, arrival), crowd(state, tables, side, arrival), two_dice_reach(steps)))
    put(out, 8, (crowd(state, tables, side, state.ball), players_ahead(state, tables, 1 - side, side)))


@compiled
def write_holding(state: State, tables: Tables, style: Style, attack: int, out: Array) -> None:
    """Six numbers: the holder's passes, and what the defence can do to him."""
    chance, _ = read_shot(state, tables, attack, state.ball)
    blocked = after_block(state, tables, style, attack, chance)
    tackle = reach_of(state, tables, 1 - attack)
    blocker = steps_to(state, tables, 1 - attack, towards_goal(tables, attack, state.ball, 1, 1), 0)
    keeper_holds = on(state.square[keeper_of(attack)] == state.ball)
    put(out, 0, (6 * pass_worth(state, tables, style, attack), blocked, tackle, on(tackle >= 0.3)))
    put(out, 4, (min(blocker, 10) / 5, keeper_holds))


@compiled
def write_situation(state: State, tables: Tables, attack: int, out: Array) -> None:
    """Twenty numbers: whose ball and whose turn it is, the restart, the clocks and the rules."""
    is_held = holds_ball(state, attack)
    may_carry = state.restart == OPEN_PLAY and state.carry_count < tables.carry_turns
    left = max(0, turns_left(state, tables))
    to_keep = max(0, tables.possession_turns - state.possession_count)
    put(out, 0, (on(is_held and state.to_move == attack), on(state.to_move != attack), on(not is_held), on(may_carry)))
    put(out, 4, (on(state.restart != OPEN_PLAY), on(state.restart == DIRECT or state.restart == CORNER)))
    put(out, 6, (on(state.restart == PENALTY), on(left <= 1), on(left == 2), on(left == 3), 4 / (4 + left)))
    put(out, 11, (3 / (3 + to_keep), off_centre(tables, state.ball) / 6, on(state.last_side == attack)))
    put(out, 14, (on(tables.intercept), on(tables.air), on(tables.set_pieces), on(tables.fouls)))
    put(out, 18, (players_ahead(state, tables, attack, attack), players_ahead(state, tables, 1 - attack, 1 - attack)))


@kernel
def _sketch(states: Array, tables: Tables, style: Style, features: Array, attacks: Array) -> None:
    for row in range(len(states)):
        state = states[row]
        attack = 1 - state.to_move if state.ball >= 0 and holds_ball(state, 1 - state.to_move) else state.to_move
        attacks[row] = attack
        if state.ball < 0 or in_zone(tables, attack, state.ball, BORDER):  # a spot to choose, or a throw-in
            continue
        write_threat(state, tables, attack, features[row])
        write_threat(state, tables, 1 - attack, features[row, 10:])
        write_situation(state, tables, attack, features[row, 20:])
        if holds_ball(state, attack):
            write_holding(state, tables, style, attack, features[row, 40:])


def sketch(games: Games) -> tuple[Array, Array]:
    """The features of each unfinished match, and the side that they are seen from."""
    features = np.zeros((len(games), FEATURES), np.float32)
    attacks = np.zeros(len(games), np.int64)
    _sketch(Games(games).states, tables_of(games.rules), STYLE, features, attacks)  # it tries blocks on the board
    return features, attacks
