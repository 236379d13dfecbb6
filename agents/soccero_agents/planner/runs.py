"""Planning the runs of a turn. For each number of points spent, the best position found is searched further."""

from soccero_agents.planner.blocks import SMALL_SHOT, find_blocks
from soccero_agents.planner.judge import worth_if_ended
from soccero_agents.planner.layout import LOOSE, RANGE
from soccero_agents.planner.options import (
    CARRYING,
    END,
    FETCHING,
    KEEPING,
    OUTCOME,
    RUNNING,
    STAGES,
    WORST,
    copy_of,
    offer,
)
from soccero_agents.planner.records import Desk, Judge
from soccero_agents.planner.survey import HOLDER, KEEPER, UNIT, next_key, reach_of, role_of, survey
from soccero_agents.scripted.footwork import first_run
from soccero_gym.compiling import Array, compiled
from soccero_gym.compiling.bits import lowest_bit
from soccero_gym.engine.board import distance, in_frame
from soccero_gym.engine.names import DECLARE, DONE, MAX_TEAM, NOWHERE, RUN, SELECT, SQUARE_MASK
from soccero_gym.engine.players import is_empty, keeper_of
from soccero_gym.engine.running import may_carry, run_to
from soccero_gym.engine.state import State
from soccero_gym.engine.tables import Tables

POINT = 0.001  # the price of one, in stakes
BLOCKED = 0.6  # what a certain goal that further runs would block counts, in stakes
# A stage is left if it gains less for each point than a cheaper one, or a dearer one gains more over it. In stakes,
# at an effort of 1.
LEAST_GAIN, MOST_GAIN = 0.008, 0.0025


@compiled
def faces_shot(desk: Desk) -> bool:
    """In the position last described."""
    return desk.attacker != desk.side and desk.situation < LOOSE and desk.ground_shot > SMALL_SHOT


@compiled
def note_blocks(rules: Tables, judge: Judge, desk: Desk, points: int) -> None:
    for shirt in range(rules.players):
        desk.first_blocks[shirt] = NOWHERE
    if faces_shot(desk):
        find_blocks(rules, judge, desk, points)
        for index in range(desk.blocks):
            desk.first_blocks[desk.blockers[index]] = desk.block_squares[index]


@compiled
def first_action(state: State, rules: Tables, player: int, square: int) -> int:
    """The square if the player has been selected, and otherwise his own."""
    return in_frame(rules, state.to_move, square if state.phase == RUN else state.square[player])


@compiled
def write_path(state: State, rules: Tables, desk: Desk, player: int, corner: int, target: int, out: Array) -> int:
    """The actions that led to the present stage, and then those of this run. Returns how many they are."""
    count = 0
    while desk.paths[desk.stage, count] != END:
        out[count], count = desk.paths[desk.stage, count], count + 1
    squares = state.square[player] + 0, corner, corner, target
    for index in range(1 if state.phase == RUN else 0, 2 if corner == target else 4):
        out[count], count = in_frame(rules, desk.side, squares[index]), count + 1
    out[count] = END
    return count


@compiled
def try_run(state: State, rules: Tables, judge: Judge, desk: Desk, copies: Array, player: int, target: int) -> bool:
    """Offers the turn that ends with it. False if he cannot get there."""
    corner = first_run(state, rules, player, target)
    if corner == NOWHERE or (corner == state.ball and corner != target):
        return False
    copy, role = copy_of(state, copies, OUTCOME), role_of(state, player)
    copy.runner = player
    run_to(copy, rules, target)
    left = copy.points
    spent, found = desk.stage + state.points - left, worth_if_ended(copy, rules, judge, desk)
    hope, blocks_on = found, left > 0 and copy.phase == DECLARE and faces_shot(desk)
    if blocks_on:
        find_blocks(rules, judge, desk, left)
    for more in range(left + 1 if blocks_on else 1):
        hope += BLOCKED * desk.stake * (desk.shot_left[more - 1] - desk.shot_left[more]) if more else 0.0
        desk.best_run[spent + more] = max(desk.best_run[spent + more], hope)
    if hope > desk.hopes[spent]:
        desk.hopes[spent], desk.parents[spent], desk.movers[spent], desk.ends[spent] = hope, desk.stage, player, target
        write_path(state, rules, desk, player, corner, target, desk.paths[spent])
    kind = FETCHING if target == state.ball else CARRYING if role == HOLDER else KEEPING if role == KEEPER else RUNNING
    first = desk.paths[desk.stage, 0] if desk.stage else first_action(state, rules, player, corner)
    index = offer(desk, first, found, kind, spent)
    if index >= 0:
        count = write_path(state, rules, desk, player, corner, target, desk.plans[index])
        desk.plans[index, count], desk.plans[index, count + 1] = rules.squares + DONE if left else END, END
    return True


@compiled
def squares_to_try(state: State, desk: Desk, role: int) -> int:
    if role == HOLDER:
        return (max(12, desk.effort) if desk.stage else 3 * desk.effort) // (2 if state.carried else 1)
    if state.phase == RUN:
        return desk.effort
    return 1 + desk.effort // 16 if desk.stage else max(1, desk.effort // 4)


@compiled
def try_runs_of(state: State, rules: Tables, judge: Judge, desk: Desk, copies: Array, player: int) -> None:
    role, start = role_of(state, player), state.square[player]
    if is_empty(state, state.ball) and distance(rules, start, state.ball) <= state.points:
        try_run(state, rules, judge, desk, copies, player, state.ball)
    if desk.first_blocks[player % MAX_TEAM] != NOWHERE:
        try_run(state, rules, judge, desk, copies, player, desk.first_blocks[player % MAX_TEAM])
    wanted, key = squares_to_try(state, desk, role), 1 << 31
    for _ in range(2 * wanted + 3):
        key = next_key(rules, desk, role, start, reach_of(role, state.points), int(POINT / UNIT), key)
        if key and key & SQUARE_MASK != state.ball:
            wanted -= 1 if try_run(state, rules, judge, desk, copies, player, key & SQUARE_MASK) else 0
        if wanted == 0 or key == 0:
            return


@compiled
def runners(state: State, rules: Tables) -> int:
    """A bit for each shirt that may run. The planner never leaves the ball, so a holder must be allowed to carry."""
    shirts = 0
    for shirt in range(rules.players):
        player = keeper_of(state.to_move) + shirt
        may_run = state.square[player] >= 0 and (role_of(state, player) != HOLDER or may_carry(state, rules))
        shirts |= (1 if may_run and (state.phase != RUN or player == state.runner) else 0) << shirt
    return shirts


@compiled
def try_runs(state: State, rules: Tables, judge: Judge, desk: Desk, copies: Array) -> None:
    shirts = runners(state, rules)
    survey(state, rules, judge, desk, copies, shirts, state.points)
    note_blocks(rules, judge, desk, state.points)
    while shirts:
        player, shirts = keeper_of(state.to_move) + lowest_bit(shirts), shirts & (shirts - 1)
        try_runs_of(state, rules, judge, desk, copies, player)


@compiled
def plan_first_runs(state: State, rules: Tables, judge: Judge, desk: Desk, copies: Array) -> None:
    """Offers single runs, and notes the best of each cost."""
    for cost in range(RANGE + 1):
        desk.best_run[cost], desk.hopes[cost] = WORST, WORST
    desk.stage, desk.paths[0, 0] = 0, END
    desk.hopes[0] = desk.best_run[0] = worth_if_ended(copy_of(state, copies, OUTCOME), rules, judge, desk)
    try_runs(state, rules, judge, desk, copies)


@compiled
def is_promising(desk: Desk, stage: int) -> bool:
    for other in range(RANGE + 1):
        gain = LEAST_GAIN / desk.effort if other < stage else MOST_GAIN * desk.effort
        if desk.hopes[stage] < desk.hopes[other] + desk.stake * gain * (stage - other):
            return False
    return True


@compiled
def plan_runs(state: State, rules: Tables, judge: Judge, desk: Desk, copies: Array) -> None:
    """Offers whole turns."""
    plan_first_runs(state, rules, judge, desk, copies)
    copy_of(state, copies, STAGES)
    for stage in range(1, state.points):
        if is_promising(desk, stage):
            copy = copy_of(copies[STAGES + desk.parents[stage]], copies, STAGES + stage)
            copy.runner, desk.stage = desk.movers[stage], stage
            run_to(copy, rules, desk.ends[stage])
            if copy.phase == SELECT:
                try_runs(copy, rules, judge, desk, copies)
