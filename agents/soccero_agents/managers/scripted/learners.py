"""`beginner`, `novice` and `amateur`: `easy` before it had learnt the game. Their faults are habits, never chance.

All three jog to the ball on one die, make one run a turn and waste the other points, and nobody else moves.
"""

from typing import Any

import numpy as np

from soccero_agents.managers.scripted.habits import by_habit
from soccero_agents.managers.scripted.reading import off_centre, rows_to_goal, way_to_goal
from soccero_gym.compiling import Array, Flag, compiled, kernel, record_dtype
from soccero_gym.toolkit import (
    AIM,
    DECLARE,
    DONE,
    KICK,
    ONE,
    PENALTY,
    SELECT,
    SHOOT,
    TWO,
    State,
    Tables,
    holds_ball,
    in_frame,
    is_legal,
    next_legal,
)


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
def declare(state: State, tables: Tables, skills: Skills) -> int:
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
        return tables.squares + declare(state, tables, skills)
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
