"""Who stands where, and who can get to the ball."""

from soccero_agents.managers.common.odds import one_die, two_dice
from soccero_agents.managers.common.writing import on
from soccero_agents.managers.planner.features.geometry import DIAGONAL_FIRST, OUT_OF_RANGE, is_straight, steps_of
from soccero_agents.managers.planner.features.layout import (
    BALL,
    BALL_TO_CARRY,
    BALL_TO_WIN,
    DEFENCE,
    KEEPERS,
    LOOSE,
    MAY_CARRY,
    NEAREST_AT,
    PLAYERS,
    RANGE,
    TACKLE_AT,
)
from soccero_agents.managers.planner.features.routes import is_open, tackle_risk
from soccero_agents.managers.planner.features.shots import Shot
from soccero_agents.managers.planner.features.sparse import (
    Features,
    add_fact,
    add_facts,
    add_row,
    around_row,
    plane_row,
)
from soccero_agents.managers.planner.features.view import View
from soccero_gym.compiling import compiled
from soccero_gym.toolkit import State, Tables, keeper_of

NO_TACKLE = 7  # a gap that one die cannot close


@compiled
def add_team(state: State, tables: Tables, view: View, team: int, features: Features) -> int:
    """Returns how near the ball its nearest player is who could take it."""
    nearest = OUT_OF_RANGE
    ball_x, ball_y = view.ball_x, view.ball_y
    barred = state.barred >> keeper_of(view.attacker ^ team)
    for shirt in range(tables.players):
        x, y = view.x[team, shirt], view.y[team, shirt]
        dx, dy = x - ball_x, y - ball_y
        gap = steps_of(dx, dy)
        add_row(plane_row(tables, (PLAYERS if shirt else KEEPERS) + team, x, y), on(x >= 0), features)
        add_row(around_row(team, dx, dy), on((gap > 0) & (gap <= RANGE)), features)
        nearest = min(nearest, gap if (gap > 0) & ((barred >> shirt) & 1 == 0) else OUT_OF_RANGE)
    add_fact(NEAREST_AT + team * (RANGE + 2) + nearest, features)
    return nearest


@compiled
def add_ball(tables: Tables, view: View, shot: Shot, attack_gap: int, defence_gap: int, features: Features) -> None:
    x, y = view.ball_x, view.ball_y
    add_row(plane_row(tables, BALL + view.moving, x, y), 1.0, features)
    add_row(plane_row(tables, BALL_TO_CARRY, x, y), on(view.situation == MAY_CARRY), features)
    if view.situation == LOOSE:
        kept = two_dice(attack_gap) if view.moving else 1 - two_dice(defence_gap)
        add_row(plane_row(tables, BALL_TO_WIN, x, y), 1 - kept, features)
        add_facts(TACKLE_AT, (kept, kept * shot.chance, kept * two_dice(attack_gap)), features)


@compiled
def add_tacklers(tables: Tables, view: View, features: Features) -> int:
    """Returns how near the holder the nearest is, or NO_TACKLE."""
    if tackle_risk(view, view.ball_x, view.ball_y) == 0:
        return NO_TACKLE
    nearest = NO_TACKLE
    tacklers = 0
    for shirt in range(tables.players):
        dx, dy = view.x[DEFENCE, shirt] - view.ball_x, view.y[DEFENCE, shirt] - view.ball_y
        gap = steps_of(dx, dy)
        if (gap < NO_TACKLE) & is_straight(dx, dy) and is_open(view, DIAGONAL_FIRST, dx, dy):
            nearest = min(nearest, gap)
            tacklers += 1
    if tacklers:
        add_fact(TACKLE_AT + 1 + nearest, features)
        add_facts(TACKLE_AT, (one_die(nearest), (tacklers - 1) / 2), features)
    return nearest
