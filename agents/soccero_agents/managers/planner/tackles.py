"""Planning tackles, on average over their dice."""

from soccero_agents.managers.planner.judge import worth_if_ended
from soccero_agents.managers.planner.layout import RANGE
from soccero_agents.managers.planner.options import END, OUTCOME, TACKLING, WORST, copy_of, give_dice, offer
from soccero_agents.managers.planner.picks import runners
from soccero_agents.managers.planner.records import Desk, Judge
from soccero_agents.managers.planner.tries import first_action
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
    keeper_of,
    tackle,
)


@compiled
def tackle_with_dice(
    state: State, tables: Tables, judge: Judge, desk: Desk, copies: Array, player: int, tacklers: int, holders: int
) -> float:
    copy = copy_of(state, copies, OUTCOME)
    copy.runner = player
    give_dice(copy, tacklers, holders)
    tackle(copy, tables)
    return worth_if_ended(copy, tables, judge, desk)


@compiled
def tackle_worth(state: State, tables: Tables, judge: Judge, desk: Desk, copies: Array, player: int) -> float:
    won = tackle_with_dice(state, tables, judge, desk, copies, player, 2, 1)
    lost = tackle_with_dice(state, tables, judge, desk, copies, player, 1, 2)
    tied = tackle_with_dice(state, tables, judge, desk, copies, player, 1, 1) if tables.fouls else lost
    return (15 * won + 15 * lost + 6 * tied) / 36


@compiled
def plan_tackles(state: State, tables: Tables, judge: Judge, desk: Desk, copies: Array) -> None:
    """Offers them, and notes the best of each cost."""
    side = state.to_move
    for cost in range(RANGE + 1):
        desk.best_tackle[cost] = WORST
    if state.roll != ONE_DIE or state.spent or not holds_ball(state, 1 - side):
        return
    shirts = runners(state, tables)
    while shirts:
        player, shirts = keeper_of(side) + lowest_bit(shirts), shirts & (shirts - 1)
        if can_reach_holder(state, tables, player, min(6, state.points)):
            found = tackle_worth(state, tables, judge, desk, copies, player)
            cost = distance(tables, state.square[player], state.ball)
            desk.best_tackle[cost] = max(desk.best_tackle[cost], found)
            index = offer(desk, first_action(state, tables, player, state.ball), found, TACKLING, state.points)
            if index >= 0 and state.phase != RUN:
                desk.plans[index, 1], desk.plans[index, 2] = in_frame(tables, side, state.ball), END
