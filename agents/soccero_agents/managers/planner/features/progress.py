"""How far the match, the turn and a restart have come."""

from soccero_agents.managers.common.clock import turns_to_play
from soccero_agents.managers.common.writing import on
from soccero_agents.managers.planner.features.layout import (
    ATTACK,
    CLOCK_AT,
    DEFENCE,
    FLAGS_AT,
    HALF_ENDS_AT,
    PHASE_AT,
    POSSESSION_ENDS_AT,
    RESTART,
    RESTART_AT,
)
from soccero_agents.managers.planner.features.sparse import Features, add_fact, add_facts
from soccero_agents.managers.planner.features.view import View
from soccero_gym.compiling import compiled
from soccero_gym.toolkit import AIM, DECLARE, LIFT, PLACE, State, Tables, count_placed, keeper_of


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
