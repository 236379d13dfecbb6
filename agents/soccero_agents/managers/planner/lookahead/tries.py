"""Trying one run on a copy: finding its path, and noting what it is worth."""

from typing import Annotated

import numpy as np

from soccero_agents.core.plans import END
from soccero_agents.managers.planner.features.perspective import (
    LOOSE,
    MAX_HEIGHT,
    RANGE,
    ROW_MASK,
    SPAN,
    SQUARES,
    Geometry,
    pitch_columns,
)
from soccero_agents.managers.planner.features.shooting import BLOCKS, SMALL_SHOT, Blocks, find_blocks
from soccero_agents.managers.planner.lookahead import tuning
from soccero_agents.managers.planner.lookahead.decision import (
    CARRYING,
    FETCHING,
    FINALISTS,
    HOLDER,
    KEEPER,
    KEEPING,
    MAX_PLAN,
    OPTIONS,
    REFUSED,
    RUNNING,
    WORST,
    Decision,
    Finalists,
    OptionList,
    Room,
    admit,
    copy_of,
    copy_plan,
    first_action,
    key_of,
    offer,
    role_of,
    worth_if_ended,
)
from soccero_agents.managers.planner.value_network import Valuer
from soccero_agents.managers.shared import can_stand, first_run, padded_dtype
from soccero_gym.compiling import Array, Float, Int32, Int64, compiled, record_dtype
from soccero_gym.toolkit import (
    DECLARE,
    DONE,
    HOME,
    MAX_TEAM,
    NOBODY,
    NOWHERE,
    RUN,
    STATE,
    State,
    Tables,
    distance,
    in_frame,
    is_keeper,
    keeper_of,
    run_to,
    side_of,
    x_of,
    y_of,
)

# The runs that bring a player to a square, around whoever stands in the way. Rows and columns are the board's.

NO_WAY = RANGE + 1  # in place of a cost
OWN_ROW = RANGE + 1  # of a flood
NO_DIRECTION = -1


class Path:
    """The path last found, and the flood that serves all of one player's targets in one position."""

    legs: Int64
    leg_ends: Annotated[Array, np.int64, RANGE]  # the last first
    flooded: Int64  # the player, or NOBODY
    stops: Annotated[Array, np.int64, MAX_HEIGHT]  # by row, the columns on which he may end a run
    reached: Annotated[Array, np.int64, RANGE + 1, SPAN + 2]  # by steps and row


PATH = padded_dtype(Path)


@compiled
def forget_flood(path: Path) -> None:
    """For a new position."""
    path.flooded = NOBODY


@compiled
def mark_stops(state: State, tables: Tables, geometry: Geometry, player: int, stops: Array) -> None:
    """Where the player may end a run without gaining the ball."""
    side = side_of(player)
    for y in range(tables.height):
        at_home = is_keeper(player) and (2 * y < tables.height) == (side == HOME)
        stops[y] = pitch_columns(tables) & ~(0 if at_home else geometry.goal_areas[y])
    stops[0] = stops[tables.height - 1] = 0
    stops[y_of(tables, state.ball)] &= ~(1 << x_of(tables, state.ball))
    for team in range(2):
        for other in range(keeper_of(team), keeper_of(team) + tables.players):
            x, y = x_of(tables, state.square[other]), y_of(tables, state.square[other])
            if state.square[other] >= 0 and other != player:
                beside = 1 if team == side else 0  # a teammate closes the four squares beside him too
                stops[y] &= ~((0b010 + 0b101 * beside) << x >> 1)
                stops[(y - 1) & ROW_MASK] &= ~(beside << x)
                stops[(y + 1) & ROW_MASK] &= ~(beside << x)


@compiled
def flood(state: State, tables: Tables, geometry: Geometry, player: int, path: Path) -> None:
    """For each number of steps, the squares that he reaches with a stop on every one."""
    mark_stops(state, tables, geometry, player, path.stops)
    start = state.square[player]
    reached = path.reached
    reached[0, OWN_ROW] = 1 << x_of(tables, start)
    for steps in range(1, state.points):
        for dy in range(-steps, steps + 1):
            row = OWN_ROW + dy
            y = y_of(tables, start) + dy
            near = reached[steps - 1, row - 1] | reached[steps - 1, row] | reached[steps - 1, row + 1]
            reached[steps, row] = (near | near << 1 | near >> 1) & path.stops[y] if 0 < y < tables.height else 0
    path.flooded = player


@compiled
def step_back(tables: Tables, path: Path, start: int, square: int, steps: int, direction: int) -> int:
    """Towards a neighbour that so many steps reach, or NO_DIRECTION. The given direction is tried first."""
    for turn in range(8):
        before = square + tables.step[(direction + turn) & 7]
        dy = y_of(tables, before) - y_of(tables, start)
        if abs(dy) <= steps and (path.reached[steps, OWN_ROW + dy] >> x_of(tables, before)) & 1:
            return (direction + turn) & 7
    return NO_DIRECTION


@compiled
def trace_back(tables: Tables, start: int, target: int, cost: int, path: Path) -> None:
    square = target
    heading = NO_DIRECTION
    path.legs = 0
    for steps in range(cost - 1, -1, -1):
        direction = step_back(tables, path, start, square, steps, max(0, heading))
        if direction != heading:
            path.leg_ends[path.legs] = square
            path.legs += 1
            heading = direction
        square += tables.step[direction]


@compiled
def find_path(state: State, tables: Tables, geometry: Geometry, player: int, target: int, path: Path) -> int:
    """Returns its cost, or NO_WAY."""
    start = state.square[player]
    if target == start or not can_stand(state, tables, player, target):
        return NO_WAY
    gap = distance(tables, start, target)
    corner = first_run(state, tables, player, target)
    if gap <= state.points and corner != NOWHERE and (corner != state.ball or corner == target):
        path.leg_ends[0] = target
        path.leg_ends[1] = corner
        path.legs = 1 if corner == target else 2
        return gap
    if path.flooded != player:
        flood(state, tables, geometry, player, path)
    for cost in range(gap, state.points + 1):
        if step_back(tables, path, start, target, cost - 1, 0) != NO_DIRECTION:
            trace_back(tables, start, target, cost, path)
            return cost
    return NO_WAY


# The runs that gained when they were tried. They are likely to gain again after other runs.

MAX_GOOD = 128
MERIT_UNIT = 1e-5  # in stakes a point


class GoodRun:
    player: Int32
    start: Int32
    target: Int32
    ball: Int32  # where that was
    cost: Int64
    gain: Float  # when it was last tried


RUN_RECORD = record_dtype(GoodRun)


class GoodRuns:
    runs: Annotated[Array, RUN_RECORD, MAX_GOOD]
    count: Int64
    keys: Annotated[Array, np.int32, MAX_GOOD]  # of those last ranked


GOOD_RUNS = padded_dtype(GoodRuns)


@compiled
def fits(state: State, run: GoodRun) -> bool:
    return state.square[run.player] == run.start and state.ball == run.ball


@compiled
def find_run(state: State, good: GoodRuns, player: int, target: int) -> int:
    """Its number, or the next free one."""
    for index in range(good.count):
        run = good.runs[index]
        if run.target == target and run.player == player and fits(state, run):
            return index
    return good.count


@compiled
def remember(state: State, player: int, target: int, cost: int, gain: float, good: GoodRuns) -> None:
    index = find_run(state, good, player, target)
    if index < good.count or (gain > 0 and index < MAX_GOOD):
        run = good.runs[index]
        run.player = player
        run.start = state.square[player]
        run.target = target
        run.ball = state.ball
        run.cost = cost
        run.gain = gain
        good.count = max(good.count, index + 1)


@compiled
def rank_good_runs(state: State, shirts: int, stake: float, good: GoodRuns) -> int:
    """Those that the shirts could make now, by their gain for each point. Returns how many they are."""
    count = 0
    for index in range(good.count):
        run = good.runs[index]
        if fits(state, run) and (shirts >> (run.player % MAX_TEAM)) & 1 and run.cost <= state.points and run.gain > 0:
            merit = run.gain / stake / (2 + run.cost)
            good.keys[count] = key_of(int(1 + min(merit, 1.0) / MERIT_UNIT), index)
            count += 1
    return count


# The stages of a turn: for each number of points spent, the best position found, and how to get there.


class Stages:
    current: Int64  # the one from which runs are being tried
    worths: Annotated[Array, np.float64, RANGE + 1]  # if the turn ended there
    worths_with_blocks: Annotated[Array, np.float64, RANGE + 1]  # plus a bonus for what the points left could block
    # The last run that leads to each: from which stage, by whom, and to where.
    parents: Annotated[Array, np.int64, RANGE + 1]
    runners: Annotated[Array, np.int64, RANGE + 1]
    targets: Annotated[Array, np.int64, RANGE + 1]
    plans: Annotated[Array, np.int16, RANGE + 1, MAX_PLAN]
    rooms: Annotated[Array, STATE, RANGE, 1]  # for the positions of those that were entered


STAGES = padded_dtype(Stages)


@compiled
def start_stages(state: State, worth: float, stages: Stages) -> None:
    for stage in range(RANGE + 1):
        stages.worths_with_blocks[stage] = WORST
    stages.current = 0
    stages.worths[0] = stages.worths_with_blocks[0] = worth
    stages.plans[0, 0] = END
    copy_of(state, stages.rooms[0])


@compiled
def is_promising(decision: Decision, stages: Stages, stage: int) -> bool:
    """Whether to search on from the stage. A wider search relaxes both tests.

    It must beat each cheaper stage by LEAST_GAIN for each extra point, and trail no dearer one by more than MOST_GAIN.
    """
    worths = stages.worths_with_blocks
    for other in range(RANGE + 1):
        per_point = tuning.LEAST_GAIN / decision.width if other < stage else tuning.MOST_GAIN * decision.width
        if worths[stage] < worths[other] + decision.stake * per_point * (stage - other):
            return False
    return True


@compiled
def opening_of(stages: Stages, player: int, target: int) -> int:
    """A number for the first run of the turn that goes on from the current stage with this one."""
    stage = stages.current
    while stage:
        player, target = stages.runners[stage], stages.targets[stage]
        stage = stages.parents[stage]
    return player * SQUARES + target


@compiled
def run_at_cost(copy: State, tables: Tables, player: int, target: int, cost: int) -> None:
    """A path of several legs, as one run."""
    copy.runner = player
    copy.points -= cost - distance(tables, copy.square[player], target)  # the detour; `run_to` charges the rest
    run_to(copy, tables, target)


@compiled
def enter_stage(tables: Tables, stage: int, stages: Stages) -> State:
    """Returns its position."""
    parent = stages.parents[stage]
    copy = copy_of(stages.rooms[parent, 0], stages.rooms[stage])
    run_at_cost(copy, tables, stages.runners[stage], stages.targets[stage], stage - parent)
    stages.current = stage
    return copy


# Trying one run on a copy, and noting what it is worth: as an option, as a stage, and for trying it again.


class Tries:
    """All that trying a run writes."""

    options: Annotated[OptionList, OPTIONS]
    finalists: Annotated[Finalists, FINALISTS]
    stages: Annotated[Stages, STAGES]
    good_runs: Annotated[GoodRuns, GOOD_RUNS]
    path: Annotated[Path, PATH]
    blocks: Annotated[Blocks, BLOCKS]  # that could follow the run
    outcome: Room
    best_by_cost: Annotated[
        Array, np.float64, RANGE + 1
    ]  # a run's worth with any blocks after it, for the worth of a roll
    found_by_cost: Annotated[Array, np.float64, RANGE + 1]  # the same without blocks that are yet to be tried


TRIES = padded_dtype(Tries)


@compiled
def start_tries(state: State, tables: Tables, valuer: Valuer, decision: Decision, tries: Tries) -> None:
    without_run = worth_if_ended(copy_of(state, tries.outcome), tables, valuer, decision)
    start_stages(state, without_run, tries.stages)
    tries.options.count = tries.finalists.count = tries.good_runs.count = 0
    for cost in range(RANGE + 1):
        tries.best_by_cost[cost] = tries.found_by_cost[cost] = WORST if cost else without_run


@compiled
def find_own_blocks(tables: Tables, valuer: Valuer, side: int, points: int, blocks: Blocks) -> bool:
    """Finds the runs that would block the shot in the position last valued. False if the side faces none."""
    view = valuer.description.attack_view
    shot = valuer.description.shot
    faces_shot = view.attacker != side and view.situation < LOOSE and shot.ground_chance > SMALL_SHOT
    if faces_shot:
        find_blocks(tables, valuer.geometry, view, shot, points, blocks)
    return faces_shot


@compiled
def write_plan(state: State, tables: Tables, stages: Stages, path: Path, player: int, out: Array) -> int:
    """The actions that led to the current stage, and then those of the path. Returns how many they are."""
    count = copy_plan(stages.plans[stages.current], out)
    square = int(state.square[player])
    for leg in range(path.legs - 1, -1, -1):
        if count or state.phase != RUN:  # he has to be selected
            out[count] = in_frame(tables, state.to_move, square)
            count += 1
        square = path.leg_ends[leg]
        out[count] = in_frame(tables, state.to_move, square)
        count += 1
    out[count] = END
    return count


@compiled
def write_turn(state: State, tables: Tables, tries: Tries, player: int, left: int, out: Array) -> None:
    """With the path last found as its last run."""
    count = write_plan(state, tables, tries.stages, tries.path, player, out)
    out[count] = tables.squares + DONE if left else END
    out[count + 1] = END


@compiled
def kind_of_run(state: State, player: int, target: int) -> int:
    if target == state.ball:
        return FETCHING
    role = role_of(state, player)
    return CARRYING if role == HOLDER else KEEPING if role == KEEPER else RUNNING


@compiled
def offer_turn(state: State, tables: Tables, player: int, spent: int, left: int, worth: float, tries: Tries) -> None:
    """Offers the current stage's plan, plus the path last found, as an option and as a finalist."""
    path = tries.path
    if tries.stages.current:
        first = int(tries.stages.plans[tries.stages.current, 0])
    else:
        first = first_action(state, tables, player, path.leg_ends[path.legs - 1])
    index = offer(first, worth, kind_of_run(state, player, path.leg_ends[0]), spent, tries.options)
    if index != REFUSED:
        write_turn(state, tables, tries, player, left, tries.options.plans[index])
    index = admit(opening_of(tries.stages, player, path.leg_ends[0]), worth, tries.finalists)
    if index != REFUSED:
        write_turn(state, tables, tries, player, left, tries.finalists.plans[index])


@compiled
def note_blocks(stake: float, spent: int, left: int, worth: float, tries: Tries) -> float:
    """Credits `best_by_cost` with the blocks that unspent points could buy. Returns the scoring chance they remove."""
    shot_left = tries.blocks.shot_left
    for more in range(1, left + 1):
        with_blocks = worth + tuning.ROLL_BLOCK_BONUS * stake * (shot_left[0] - shot_left[more])
        tries.best_by_cost[spent + more] = max(tries.best_by_cost[spent + more], with_blocks)
    return shot_left[0] - shot_left[left]


@compiled
def try_run(
    state: State, tables: Tables, valuer: Valuer, decision: Decision, player: int, target: int, tries: Tries
) -> bool:
    """Values a run from the current stage, as the turn's last. False if the player cannot get there."""
    cost = find_path(state, tables, valuer.geometry, player, target, tries.path)
    if cost == NO_WAY:
        return False
    stages = tries.stages
    copy = copy_of(state, tries.outcome)
    run_at_cost(copy, tables, player, target, cost)
    spent, left = stages.current + cost, copy.points
    worth = worth_if_ended(copy, tables, valuer, decision)

    offer_turn(state, tables, player, spent, left, worth, tries)
    remember(state, player, target, cost, worth - stages.worths[stages.current], tries.good_runs)
    tries.best_by_cost[spent] = max(tries.best_by_cost[spent], worth)
    tries.found_by_cost[spent] = max(tries.found_by_cost[spent], worth)
    with_blocks = worth
    if left and copy.phase == DECLARE and find_own_blocks(tables, valuer, decision.side, left, tries.blocks):
        with_blocks += (
            tuning.STAGE_BLOCK_BONUS * decision.stake * note_blocks(decision.stake, spent, left, worth, tries)
        )
    if with_blocks > stages.worths_with_blocks[spent]:
        stages.worths_with_blocks[spent] = with_blocks
        stages.worths[spent] = worth
        stages.parents[spent] = stages.current
        stages.runners[spent] = player
        stages.targets[spent] = target
        write_plan(state, tables, stages, tries.path, player, stages.plans[spent])
    return True
