"""Planning free moves. Each is judged as if it were the side's last."""

from soccero_agents.managers.planner.judge import worth
from soccero_agents.managers.planner.options import AIMING, BUTTON, OUTCOME, PLACING, WORST, copy_of, offer
from soccero_agents.managers.planner.records import Desk, Judge
from soccero_agents.managers.planner.survey import HOLDER, NO_PROMISE, next_key, reach_of, role_of, start_of, survey
from soccero_gym.compiling import Array, compiled
from soccero_gym.toolkit import (
    DONE,
    MAX_TEAM,
    SQUARE_MASK,
    TAKEN_OFF,
    State,
    Tables,
    allow_places,
    finish_free_moves,
    in_frame,
    is_legal,
    keeper_of,
    move_player,
    next_to_place,
    place,
    reach_decision,
)

ANYWHERE = 128  # a reach
SPARE = HOLDER  # no holder is placed, so his promises make room for those of the legal squares


@compiled
def worth_if_finished(copy: State, tables: Tables, judge: Judge, desk: Desk) -> float:
    finish_free_moves(copy)
    reach_decision(copy, tables)
    return worth(copy, tables, judge, desk)


@compiled
def best_place(
    state: State, tables: Tables, judge: Judge, desk: Desk, copies: Array, start: int, wanted: int, is_root: bool
) -> float:
    """For the player who is to be placed, after a survey around `start`."""
    role, key, best = role_of(state, next_to_place(state, tables)), 1 << 31, WORST
    reach = reach_of(role, ANYWHERE)
    for square in range(tables.squares):
        legal = is_legal(state, in_frame(tables, state.to_move, square))
        desk.promise[SPARE, square] = desk.promise[role, square] if legal else NO_PROMISE
    for _ in range(wanted):
        key = next_key(tables, desk, SPARE, start, reach, 0, key)
        if key == 0:
            break
        copy = copy_of(state, copies, OUTCOME)
        place(copy, tables, key & SQUARE_MASK)
        found = worth_if_finished(copy, tables, judge, desk)
        best = max(best, found)
        if is_root:
            offer(desk, in_frame(tables, state.to_move, key & SQUARE_MASK), found, PLACING, 0)
    return best


@compiled
def plan_place(state: State, tables: Tables, judge: Judge, desk: Desk, copies: Array) -> None:
    player = next_to_place(state, tables)
    survey(state, tables, judge, desk, copies, 1 << (player % MAX_TEAM), ANYWHERE)
    best_place(state, tables, judge, desk, copies, start_of(state, tables, player), 2 * desk.effort, True)


@compiled
def plan_lift(state: State, tables: Tables, judge: Judge, desk: Desk, copies: Array) -> None:
    side, shirts = state.to_move, 0
    for shirt in range(tables.players):
        square = state.square[keeper_of(side) + shirt]
        shirts |= (1 if square >= 0 and is_legal(state, in_frame(tables, side, square)) else 0) << shirt
    survey(state, tables, judge, desk, copies, shirts, ANYWHERE)
    offer(
        desk, tables.squares + DONE, worth_if_finished(copy_of(state, copies, OUTCOME), tables, judge, desk), BUTTON, 0
    )
    for shirt in range(tables.players):
        if (shirts >> shirt) & 1:
            square, lifted = state.square[keeper_of(side) + shirt], copy_of(state, copies, AIMING)
            move_player(lifted, keeper_of(side) + shirt, TAKEN_OFF)
            allow_places(lifted, tables)
            found = best_place(lifted, tables, judge, desk, copies, square, max(1, desk.effort // 4), False)
            if found > WORST:
                offer(desk, in_frame(tables, side, square), found, PLACING, 0)
