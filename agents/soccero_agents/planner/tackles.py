"""Planning tackles, on average over their dice."""

from soccero_agents.planner.judge import worth_if_ended
from soccero_agents.planner.layout import RANGE
from soccero_agents.planner.options import END, OUTCOME, TACKLING, WORST, copy_of, give_dice, offer
from soccero_agents.planner.records import Desk, Judge
from soccero_gym.compiling import Array, compiled
from soccero_gym.engine.board import distance, in_frame
from soccero_gym.engine.names import ONE_DIE, RUN
from soccero_gym.engine.players import holds_ball, keeper_of
from soccero_gym.engine.running import can_reach_holder
from soccero_gym.engine.state import State
from soccero_gym.engine.tables import Tables
from soccero_gym.engine.tackling import tackle


@compiled
def tackle_with_dice(
    state: State, rules: Tables, judge: Judge, desk: Desk, copies: Array, player: int, tacklers: int, holders: int
) -> float:
    copy = copy_of(state, copies, OUTCOME)
    copy.runner = player
    give_dice(copy, tacklers, holders)
    tackle(copy, rules)
    return worth_if_ended(copy, rules, judge, desk)


@compiled
def tackle_worth(state: State, rules: Tables, judge: Judge, desk: Desk, copies: Array, player: int) -> float:
    won = tackle_with_dice(state, rules, judge, desk, copies, player, 2, 1)
    lost = tackle_with_dice(state, rules, judge, desk, copies, player, 1, 2)
    tied = tackle_with_dice(state, rules, judge, desk, copies, player, 1, 1) if rules.fouls else lost
    return (15 * won + 15 * lost + 6 * tied) / 36


@compiled
def plan_tackles(state: State, rules: Tables, judge: Judge, desk: Desk, copies: Array) -> None:
    """Offers them, and notes the best of each cost."""
    side = state.to_move
    for cost in range(RANGE + 1):
        desk.best_tackle[cost] = WORST
    if state.roll != ONE_DIE or state.spent or not holds_ball(state, 1 - side):
        return
    for player in range(keeper_of(side), keeper_of(side) + rules.players):
        may_run = state.square[player] >= 0 and (state.phase != RUN or player == state.runner)
        if may_run and can_reach_holder(state, rules, player, min(6, state.points)):
            found = tackle_worth(state, rules, judge, desk, copies, player)
            cost, holder = distance(rules, state.square[player], state.ball), in_frame(rules, side, state.ball)
            desk.best_tackle[cost] = max(desk.best_tackle[cost], found)
            first = holder if state.phase == RUN else in_frame(rules, side, state.square[player])
            index = offer(desk, first, found, TACKLING, state.points)
            if index >= 0 and state.phase != RUN:
                desk.plans[index, 1], desk.plans[index, 2] = holder, END
