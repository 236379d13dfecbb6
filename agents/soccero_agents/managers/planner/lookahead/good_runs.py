"""The runs that gained when they were tried. They are likely to gain again after other runs."""

from typing import Annotated

import numpy as np

from soccero_agents.managers.common.records import padded_dtype
from soccero_agents.managers.planner.lookahead.ranking import key_of
from soccero_gym.compiling import Array, Float, Int32, Int64, compiled, record_dtype
from soccero_gym.toolkit import MAX_TEAM, State

MAX_GOOD = 128
MERIT_UNIT = 1e-5  # in stakes a point


class Run:
    player: Int32
    start: Int32
    target: Int32
    ball: Int32  # where that was
    cost: Int64
    gain: Float  # when it was last tried


RUN_RECORD = record_dtype(Run)


class GoodRuns:
    runs: Annotated[Array, RUN_RECORD, MAX_GOOD]
    count: Int64
    keys: Annotated[Array, np.int32, MAX_GOOD]  # of those last ranked


GOOD_RUNS = padded_dtype(GoodRuns)


@compiled
def fits(state: State, run: Run) -> bool:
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
