"""Describing a position to the judge: who stands where, what the ball can do, and the clock."""

from soccero_agents.managers.common.clock import turns_to_play
from soccero_agents.managers.common.writing import on
from soccero_agents.managers.planner.bag import add_fact, add_facts, add_row
from soccero_agents.managers.planner.blocks import SMALL_SHOT, add_blocks
from soccero_agents.managers.planner.danger import add_counter, add_danger
from soccero_agents.managers.planner.layout import (
    AROUND_AT,
    ATTACK,
    BALL,
    BALL_TO_CARRY,
    BALL_TO_WIN,
    CLOCK_AT,
    DEFENCE,
    FLAGS_AT,
    HALF_ENDS_AT,
    KEEPERS,
    LOOSE,
    MAY_CARRY,
    NEAREST_AT,
    PHASE_AT,
    PLAYERS,
    POSSESSION_ENDS_AT,
    RANGE,
    RESTART,
    RESTART_AT,
    SPAN,
    TACKLE_AT,
)
from soccero_agents.managers.planner.passes import add_passes
from soccero_agents.managers.planner.records import Desk, Judge
from soccero_agents.managers.planner.shadows import (
    DIAGONAL_FIRST,
    OUT_OF_RANGE,
    cast_shadows,
    in_window,
    is_open,
    is_straight,
    reaches,
)
from soccero_agents.managers.planner.shot_maps import add_shot_maps
from soccero_agents.managers.planner.shots import add_shot
from soccero_agents.managers.planner.view import plane_row, tackle_risk, take_view
from soccero_gym.compiling import compiled
from soccero_gym.toolkit import AIM, DECLARE, LIFT, PLACE, State, Tables, count_placed, keeper_of

NO_TACKLE = 7


@compiled
def around_row(team: int, dx: int, dy: int) -> int:
    return AROUND_AT + team * SPAN * SPAN + in_window(dx, dy)


@compiled
def add_team(state: State, tables: Tables, desk: Desk, team: int) -> int:
    """Returns how near the ball its nearest player is who could take it."""
    nearest, ball_x, ball_y = OUT_OF_RANGE, desk.ball_x, desk.ball_y
    barred = state.barred >> keeper_of(desk.attacker ^ team)
    for shirt in range(tables.players):
        x, y = desk.x[team, shirt], desk.y[team, shirt]
        dx, dy = x - ball_x, y - ball_y
        gap = max(abs(dx), abs(dy))
        add_row(desk, plane_row(tables, (PLAYERS if shirt else KEEPERS) + team, x, y), on(x >= 0))
        add_row(desk, around_row(team, dx, dy), on((gap > 0) & (gap <= RANGE)))
        nearest = min(nearest, gap if (gap > 0) & ((barred >> shirt) & 1 == 0) else OUT_OF_RANGE)
    add_fact(desk, NEAREST_AT + team * (RANGE + 2) + nearest)
    return nearest


@compiled
def add_ball(tables: Tables, desk: Desk, attack_gap: int, defence_gap: int) -> None:
    x, y = desk.ball_x, desk.ball_y
    add_row(desk, plane_row(tables, BALL + desk.moving, x, y), 1.0)
    add_row(desk, plane_row(tables, BALL_TO_CARRY, x, y), on(desk.situation == MAY_CARRY))
    if desk.situation == LOOSE:
        kept = reaches(attack_gap) if desk.moving else 1 - reaches(defence_gap)
        add_row(desk, plane_row(tables, BALL_TO_WIN, x, y), 1 - kept)
        add_facts(desk, TACKLE_AT, (kept, kept * desk.shot, kept * reaches(attack_gap)))


@compiled
def add_tacklers(tables: Tables, desk: Desk) -> None:
    nearest, tacklers = NO_TACKLE, 0
    for shirt in range(tables.players if tackle_risk(desk, desk.ball_x, desk.ball_y) > 0 else 0):
        dx, dy = desk.x[DEFENCE, shirt] - desk.ball_x, desk.y[DEFENCE, shirt] - desk.ball_y
        gap = max(abs(dx), abs(dy))
        if (gap < NO_TACKLE) & is_straight(dx, dy) and is_open(desk, DIAGONAL_FIRST, dx, dy):
            nearest, tacklers = min(nearest, gap), tacklers + 1
    desk.tackle_gap = nearest
    if tacklers:
        add_fact(desk, TACKLE_AT + 1 + nearest)
        add_facts(desk, TACKLE_AT, ((NO_TACKLE - nearest) / 6, (tacklers - 1) / 2))


@compiled
def add_clock(state: State, tables: Tables, desk: Desk) -> None:
    lead, turns = state.score[desk.attacker] - state.score[1 - desk.attacker], turns_to_play(state, tables)
    in_half = max(0, tables.turns_per_half - state.turn)
    to_keep = max(0, tables.possession_turns - state.possession_count)
    late = 20 / (20 + turns)
    add_facts(desk, CLOCK_AT, (4 / (4 + in_half), late, late * on(lead > 0), late * on(lead < 0), 3 / (3 + to_keep)))
    if in_half < POSSESSION_ENDS_AT - HALF_ENDS_AT:
        add_fact(desk, HALF_ENDS_AT + in_half)
    if to_keep < RESTART_AT - POSSESSION_ENDS_AT:
        add_fact(desk, POSSESSION_ENDS_AT + to_keep)


@compiled
def add_stage(state: State, tables: Tables, desk: Desk) -> None:
    keeper_holds = state.square[keeper_of(desk.attacker)] == state.ball
    hands = on(keeper_holds), on(keeper_holds and state.back_pass == desk.attacker)
    if state.phase != DECLARE and state.phase != AIM:
        add_fact(desk, PHASE_AT + (LIFT if state.phase == PLACE else int(state.phase)))
    if desk.situation != RESTART:
        add_facts(desk, FLAGS_AT, hands)
        return
    missing = 0
    for shirt in range(tables.players):
        missing += (1 if desk.x[ATTACK, shirt] < 0 else 0) - (1 if desk.x[DEFENCE, shirt] < 0 else 0)
    answers = count_placed(state, desk.attacker)
    add_fact(desk, RESTART_AT + int(state.restart))
    add_facts(desk, FLAGS_AT, (*hands, answers / 8, min(answers, 3) / 3, max(0, missing) / 4, max(0, -missing) / 4))


@compiled
def describe_position(state: State, tables: Tables, judge: Judge, desk: Desk) -> None:
    """Of an unfinished match. Points that have been rolled are not described."""
    take_view(state, tables, desk)
    cast_shadows(tables, judge, desk)
    desk.count, desk.tackle_gap = 0, NO_TACKLE
    add_fact(desk, 0)
    add_shot(state, tables, judge, desk)
    attack_gap, defence_gap = add_team(state, tables, desk, ATTACK), add_team(state, tables, desk, DEFENCE)
    add_ball(tables, desk, attack_gap, defence_gap)
    if desk.situation < LOOSE:
        add_tacklers(tables, desk)
    if desk.situation != LOOSE and not desk.moving and desk.ground_shot > SMALL_SHOT:
        add_blocks(tables, judge, desk)
    add_shot_maps(tables, judge, desk)
    is_loose = desk.situation == LOOSE
    add_counter(tables, judge, desk, reaches(defence_gap) if is_loose else (NO_TACKLE - desk.tackle_gap) / 6)
    add_danger(tables, judge, desk)
    add_passes(tables, judge, desk)
    add_clock(state, tables, desk)
    add_stage(state, tables, desk)
