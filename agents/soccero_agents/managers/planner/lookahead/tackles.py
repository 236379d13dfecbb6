"""Planning tackles, on average over their dice."""

from typing import Annotated

import numpy as np

from soccero_agents.managers.common.design import END
from soccero_agents.managers.common.records import padded_dtype
from soccero_agents.managers.planner.features.layout import RANGE
from soccero_agents.managers.planner.lookahead.decision import WORST, Decision, Room, copy_of, give_dice, worth_if_ended
from soccero_agents.managers.planner.lookahead.options import OPTIONS, REFUSED, TACKLING, Options, offer
from soccero_agents.managers.planner.lookahead.runners import first_action, player_of, runners
from soccero_agents.managers.planner.value.evaluator import Evaluator
from soccero_gym.compiling import Array, compiled
from soccero_gym.compiling.bits import lowest_bit
from soccero_gym.toolkit import (
    ONE_DIE,
    RUN,
    State,
    Tables,
    can_reach_holder,
    distance,
    holds_ball,
    in_frame,
    tackle,
)


class Tackles:
    options: Annotated[Options, OPTIONS]
    outcome: Room
    best_by_cost: Annotated[Array, np.float64, RANGE + 1]


TACKLES = padded_dtype(Tackles)


@compiled
def after_tackle(state: State, tables: Tables, player: int, tacklers_die: int, holders_die: int, room: Room) -> State:
    copy = copy_of(state, room)
    copy.runner = player
    give_dice(copy, tacklers_die, holders_die)
    tackle(copy, tables)
    return copy


@compiled
def tackle_worth(
    state: State, tables: Tables, evaluator: Evaluator, decision: Decision, player: int, room: Room
) -> float:
    won = worth_if_ended(after_tackle(state, tables, player, 2, 1, room), tables, evaluator, decision)
    lost = tied = worth_if_ended(after_tackle(state, tables, player, 1, 2, room), tables, evaluator, decision)
    if tables.fouls:
        tied = worth_if_ended(after_tackle(state, tables, player, 1, 1, room), tables, evaluator, decision)
    return (15 * won + 15 * lost + 6 * tied) / 36


@compiled
def find_tackles(state: State, tables: Tables, evaluator: Evaluator, decision: Decision, tackles: Tackles) -> None:
    tackles.options.count = 0
    for cost in range(RANGE + 1):
        tackles.best_by_cost[cost] = WORST
    if state.roll != ONE_DIE or state.spent or not holds_ball(state, 1 - decision.side):
        return
    shirts = runners(state, tables)
    while shirts:
        player = player_of(decision.side, lowest_bit(shirts))
        shirts &= shirts - 1
        if can_reach_holder(state, tables, player, min(6, state.points)):
            worth = tackle_worth(state, tables, evaluator, decision, player, tackles.outcome)
            cost = distance(tables, state.square[player], state.ball)
            tackles.best_by_cost[cost] = max(tackles.best_by_cost[cost], worth)
            action = first_action(state, tables, player, state.ball)
            index = offer(action, worth, TACKLING, state.points, tackles.options)
            if index != REFUSED and state.phase != RUN:
                tackles.options.plans[index, 1] = in_frame(tables, decision.side, state.ball)
                tackles.options.plans[index, 2] = END
