"""Describing a position to the value network: who stands where, what the ball can do, and the clock."""

from typing import Annotated

from soccero_agents.core.units import turns_to_play
from soccero_agents.managers.planner.features.danger import CHART, Chart, add_counter, add_danger
from soccero_agents.managers.planner.features.passing import (
    PASSES,
    SHOT_MAPS,
    Passes,
    ShotMaps,
    add_cuts,
    add_passes,
    add_receivers,
    add_shot_maps,
    find_passes,
    is_open,
    tackle_risk,
)
from soccero_agents.managers.planner.features.perspective import (
    ATTACK,
    BALL,
    BALL_TO_CARRY,
    BALL_TO_WIN,
    CLOCK_AT,
    DEFENCE,
    DIAGONAL_FIRST,
    FEATURES,
    FLAGS_AT,
    HALF_ENDS_AT,
    KEEPERS,
    LOOSE,
    MAY_CARRY,
    NEAREST_AT,
    OUT_OF_RANGE,
    PHASE_AT,
    PLAYERS,
    POSSESSION_ENDS_AT,
    RANGE,
    RESTART,
    RESTART_AT,
    TACKLE_AT,
    VIEW,
    Features,
    Geometry,
    View,
    add_fact,
    add_facts,
    add_row,
    around_row,
    is_straight,
    plane_row,
    start_features,
    steps_of,
    take_view,
)
from soccero_agents.managers.planner.features.shooting import (
    BLOCKS,
    SHOT,
    SMALL_SHOT,
    Blocks,
    Shot,
    add_blocks,
    add_shot,
    find_blocks,
)
from soccero_agents.managers.shared import on, one_die, padded_dtype, two_dice
from soccero_gym.compiling import Float, Int64, compiled
from soccero_gym.toolkit import AIM, DECLARE, LIFT, PLACE, State, Tables, count_placed, keeper_of

# Who stands where, and who can get to the ball.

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


# How far the match, the turn and a restart have come.


@compiled
def add_clock(state: State, tables: Tables, view: View, features: Features) -> None:
    lead = state.score[view.attacker] - state.score[1 - view.attacker]
    in_half = max(0, tables.turns_per_half - state.turn)
    to_keep = max(0, tables.possession_turns - state.possession_count)
    late = 20 / (20 + turns_to_play(state, tables))
    facts = 4 / (4 + in_half), late, late * on(lead > 0), late * on(lead < 0), 3 / (3 + to_keep)
    add_facts(CLOCK_AT, facts, features)
    if in_half < POSSESSION_ENDS_AT - HALF_ENDS_AT:
        add_fact(HALF_ENDS_AT + in_half, features)
    if to_keep < RESTART_AT - POSSESSION_ENDS_AT:
        add_fact(POSSESSION_ENDS_AT + to_keep, features)


@compiled
def add_phase(state: State, tables: Tables, view: View, features: Features) -> None:
    keeper_holds = state.square[keeper_of(view.attacker)] == state.ball
    hands = on(keeper_holds), on(keeper_holds and state.back_pass == view.attacker)
    if state.phase != DECLARE and state.phase != AIM:
        add_fact(PHASE_AT + (LIFT if state.phase == PLACE else int(state.phase)), features)
    if view.situation != RESTART:
        add_facts(FLAGS_AT, hands, features)
        return
    missing = 0  # attackers who are off the board, less such defenders
    for shirt in range(tables.players):
        missing += (1 if view.x[ATTACK, shirt] < 0 else 0) - (1 if view.x[DEFENCE, shirt] < 0 else 0)
    placed = count_placed(state, view.attacker)
    free_moves = placed / 8, min(placed, 3) / 3, max(0, missing) / 4, max(0, -missing) / 4
    add_fact(RESTART_AT + int(state.restart), features)
    add_facts(FLAGS_AT, (*hands, *free_moves), features)


# Describing a position to the value network: who stands where, what the ball can do, and the clock.


class Description:
    """The features of one position, and what was worked out on the way to them."""

    features: Annotated[Features, FEATURES]
    attack_view: Annotated[View, VIEW]
    shot: Annotated[Shot, SHOT]
    shot_maps: Annotated[ShotMaps, SHOT_MAPS]
    passes: Annotated[Passes, PASSES]
    chart: Annotated[Chart, CHART]  # of the end that the attack plays towards
    counter_chart: Annotated[Chart, CHART]  # of the other end, if the ball may be lost near it
    blocks: Annotated[Blocks, BLOCKS]  # if the defence is to move, and faces a shot
    tackle_gap: Int64  # from the nearest tackler to the holder, or NO_TACKLE
    pass_threat: Float  # of the best receiver, on average over the dice


DESCRIPTION = padded_dtype(Description)


@compiled
def describe(state: State, tables: Tables, geometry: Geometry, out: Description) -> None:
    """For an unfinished match. Points that have been rolled are not described."""
    view = out.attack_view
    features = out.features
    take_view(state, tables, geometry, view)
    start_features(2 * view.situation + view.moving, features)
    add_fact(0, features)
    add_shot(state, tables, geometry, view, out.shot, features)

    attack_gap = add_team(state, tables, view, ATTACK, features)
    defence_gap = add_team(state, tables, view, DEFENCE, features)
    add_ball(tables, view, out.shot, attack_gap, defence_gap, features)
    out.tackle_gap = add_tacklers(tables, view, features) if view.situation < LOOSE else NO_TACKLE
    if view.situation != LOOSE and not view.moving and out.shot.ground_chance > SMALL_SHOT:
        find_blocks(tables, geometry, view, out.shot, RANGE, out.blocks)
        add_blocks(out.blocks, out.tackle_gap, features)

    add_shot_maps(tables, geometry, view, out.shot_maps, features)
    risk_of_loss = two_dice(defence_gap) if view.situation == LOOSE else one_die(out.tackle_gap)
    add_counter(tables, geometry, view, risk_of_loss, out.counter_chart, features)
    add_danger(tables, geometry, view, out.chart, features)

    find_passes(tables, view, out.shot_maps, out.chart, out.passes)
    add_passes(tables, view, out.passes, features)
    if not view.moving:
        add_cuts(view, out.passes, features)
    out.pass_threat = add_receivers(view, out.chart, out.passes, features)

    add_clock(state, tables, view, features)
    add_phase(state, tables, view, features)
