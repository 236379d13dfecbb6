"""Trying one run on a copy, and noting what it is worth: for the options, for the stages, and for trying it again."""

from soccero_agents.managers.planner.blocks import SMALL_SHOT, find_blocks
from soccero_agents.managers.planner.judge import worth_if_ended
from soccero_agents.managers.planner.layout import LOOSE
from soccero_agents.managers.planner.options import (
    CARRYING,
    END,
    FETCHING,
    KEEPING,
    OUTCOME,
    RUNNING,
    copy_of,
    offer,
)
from soccero_agents.managers.planner.paths import NO_WAY, find_path
from soccero_agents.managers.planner.records import MAX_GOOD, SQUARES, Desk, Judge
from soccero_agents.managers.planner.survey import HOLDER, KEEPER, role_of
from soccero_gym.compiling import Array, compiled
from soccero_gym.toolkit import DECLARE, DONE, MAX_TEAM, RUN, State, Tables, distance, in_frame, run_to

BLOCKED = 0.6  # what a certain goal that further runs would block counts, in stakes
HOPED = 0.07  # the same, in choosing the run from which a stage goes on


@compiled
def faces_shot(desk: Desk) -> bool:
    """In the position last described."""
    return desk.attacker != desk.side and desk.situation < LOOSE and desk.ground_shot > SMALL_SHOT


@compiled
def first_action(state: State, tables: Tables, player: int, square: int) -> int:
    """The square if the player has been selected, and otherwise his own."""
    return in_frame(tables, state.to_move, square if state.phase == RUN else state.square[player])


@compiled
def write_path(state: State, tables: Tables, desk: Desk, player: int, out: Array) -> int:
    """The actions that led to the present stage, and then those of the path last found. Returns how many they are."""
    count, square = 0, state.square[player] + 0
    while desk.paths[desk.stage, count] != END:
        out[count], count = desk.paths[desk.stage, count], count + 1
    for leg in range(desk.legs - 1, -1, -1):
        if count or state.phase != RUN:
            out[count], count = in_frame(tables, desk.side, square), count + 1
        square = desk.leg_ends[leg]
        out[count], count = in_frame(tables, desk.side, square), count + 1
    out[count] = END
    return count


@compiled
def run_at_cost(copy: State, tables: Tables, player: int, target: int, cost: int) -> None:
    copy.runner = player
    copy.points -= cost - distance(tables, copy.square[player], target)
    run_to(copy, tables, target)


@compiled
def name_run(state: State, player: int, target: int) -> int:
    """One number for who runs, from where, to where, and with the ball where."""
    return ((state.ball * SQUARES + state.square[player]) * SQUARES + target) * MAX_TEAM + player % MAX_TEAM


@compiled
def remember(desk: Desk, name: int, gain: float, cost: int) -> None:
    index = 0
    while index < desk.good and desk.good_runs[index] != name:
        index += 1
    if index < desk.good or (gain > 0 and index < MAX_GOOD):
        desk.good_runs[index], desk.good_gains[index], desk.good_costs[index] = name, gain, cost
        desk.good = max(desk.good, index + 1)


@compiled
def count_blocks(copy: State, tables: Tables, judge: Judge, desk: Desk, spent: int, left: int, found: float) -> float:
    """Notes what the run is worth with each number of points more. Returns how much of a shot all would block."""
    desk.best_run[spent] = max(desk.best_run[spent], found)
    if left == 0 or copy.phase != DECLARE or not faces_shot(desk):
        return 0.0
    find_blocks(tables, judge, desk, left)
    for more in range(1, left + 1):
        hope = found + BLOCKED * desk.stake * (desk.shot_left[0] - desk.shot_left[more])
        desk.best_run[spent + more] = max(desk.best_run[spent + more], hope)
    return desk.shot_left[0] - desk.shot_left[left]


@compiled
def try_run(state: State, tables: Tables, judge: Judge, desk: Desk, copies: Array, player: int, target: int) -> bool:
    """Offers the turn that ends with it. False if he cannot get there."""
    cost = find_path(state, tables, judge, desk, player, target)
    if cost == NO_WAY:
        return False
    copy, role = copy_of(state, copies, OUTCOME), role_of(state, player)
    run_at_cost(copy, tables, player, target, cost)
    left = copy.points
    spent, found = desk.stage + cost, worth_if_ended(copy, tables, judge, desk)
    remember(desk, name_run(state, player, target), found - desk.stage_worths[desk.stage], cost)
    hope = found + HOPED * desk.stake * count_blocks(copy, tables, judge, desk, spent, left, found)
    if hope > desk.hopes[spent]:
        desk.hopes[spent], desk.parents[spent], desk.movers[spent], desk.ends[spent] = hope, desk.stage, player, target
        desk.stage_worths[spent] = found
        write_path(state, tables, desk, player, desk.paths[spent])
    kind = FETCHING if target == state.ball else CARRYING if role == HOLDER else KEEPING if role == KEEPER else RUNNING
    first = (
        desk.paths[desk.stage, 0] if desk.stage else first_action(state, tables, player, desk.leg_ends[desk.legs - 1])
    )
    index = offer(desk, first, found, kind, spent)
    if index >= 0:
        count = write_path(state, tables, desk, player, desk.plans[index])
        desk.plans[index, count], desk.plans[index, count + 1] = tables.squares + DONE if left else END, END
    return True
