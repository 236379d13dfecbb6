"""Planning free moves. Each is judged as if it were the side's last."""

from soccero_agents.planner.judge import worth
from soccero_agents.planner.options import AIMING, BUTTON, OUTCOME, PLACING, WORST, copy_of, offer
from soccero_agents.planner.records import Desk, Judge
from soccero_agents.planner.survey import HOLDER, NO_PROMISE, next_key, reach_of, role_of, start_of, survey
from soccero_gym.compiling import Array, compiled
from soccero_gym.engine.actions import is_legal
from soccero_gym.engine.board import in_frame
from soccero_gym.engine.free_moves import allow_places, finish_free_moves, next_to_place, place
from soccero_gym.engine.moves import reach_decision
from soccero_gym.engine.names import DONE, MAX_TEAM, SQUARE_MASK, TAKEN_OFF
from soccero_gym.engine.players import keeper_of, move_player
from soccero_gym.engine.state import State
from soccero_gym.engine.tables import Tables

ANYWHERE = 128  # a reach
SPARE = HOLDER  # no holder is placed, so his promises make room for those of the legal squares


@compiled
def worth_if_finished(copy: State, rules: Tables, judge: Judge, desk: Desk) -> float:
    finish_free_moves(copy)
    reach_decision(copy, rules)
    return worth(copy, rules, judge, desk)


@compiled
def best_place(
    state: State, rules: Tables, judge: Judge, desk: Desk, copies: Array, start: int, wanted: int, is_root: bool
) -> float:
    """For the player who is to be placed, after a survey around `start`."""
    role, key, best = role_of(state, next_to_place(state, rules)), 1 << 31, WORST
    reach = reach_of(role, ANYWHERE)
    for square in range(rules.squares):
        legal = is_legal(state, in_frame(rules, state.to_move, square))
        desk.promise[SPARE, square] = desk.promise[role, square] if legal else NO_PROMISE
    for _ in range(wanted):
        key = next_key(rules, desk, SPARE, start, reach, 0, key)
        if key == 0:
            break
        copy = copy_of(state, copies, OUTCOME)
        place(copy, rules, key & SQUARE_MASK)
        found = worth_if_finished(copy, rules, judge, desk)
        best = max(best, found)
        if is_root:
            offer(desk, in_frame(rules, state.to_move, key & SQUARE_MASK), found, PLACING, 0)
    return best


@compiled
def plan_place(state: State, rules: Tables, judge: Judge, desk: Desk, copies: Array) -> None:
    player = next_to_place(state, rules)
    survey(state, rules, judge, desk, copies, 1 << (player % MAX_TEAM), ANYWHERE)
    best_place(state, rules, judge, desk, copies, start_of(state, rules, player), 2 * desk.effort, True)


@compiled
def plan_lift(state: State, rules: Tables, judge: Judge, desk: Desk, copies: Array) -> None:
    side, shirts = state.to_move, 0
    for shirt in range(rules.players):
        square = state.square[keeper_of(side) + shirt]
        shirts |= (1 if square >= 0 and is_legal(state, in_frame(rules, side, square)) else 0) << shirt
    survey(state, rules, judge, desk, copies, shirts, ANYWHERE)
    offer(desk, rules.squares + DONE, worth_if_finished(copy_of(state, copies, OUTCOME), rules, judge, desk), BUTTON, 0)
    for shirt in range(rules.players):
        if (shirts >> shirt) & 1:
            square, lifted = state.square[keeper_of(side) + shirt], copy_of(state, copies, AIMING)
            move_player(lifted, keeper_of(side) + shirt, TAKEN_OFF)
            allow_places(lifted, rules)
            found = best_place(lifted, rules, judge, desk, copies, square, max(1, desk.effort // 4), False)
            if found > WORST:
                offer(desk, in_frame(rules, side, square), found, PLACING, 0)
