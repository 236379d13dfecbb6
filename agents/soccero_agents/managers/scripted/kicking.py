"""What `hard` expects from playing the ball, over the dice that it has yet to roll."""

from soccero_agents.managers.scripted.judgement import ball_worth, exposed_worth, loose_worth, shot_worth
from soccero_agents.managers.scripted.reading import barred_by_kick, header_chance, scoring_chance
from soccero_agents.managers.scripted.style import Style
from soccero_gym.compiling import Array, compiled
from soccero_gym.toolkit import (
    BORDER,
    FAR_GOAL,
    OPEN_PLAY,
    PENALTY,
    State,
    Tables,
    allow_targets,
    count_at,
    distance,
    forbid_all,
    in_frame,
    in_zone,
    is_deflection,
    is_empty,
    is_on_goal_line,
    judge_shot,
    next_legal,
    pitch_square_beside,
    player_at,
)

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
        reaches_out = tables.intercept or state.restart == PENALTY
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
