"""Planning the runs of a turn. For each number of points spent, the best position found is searched further."""

from soccero_agents.managers.planner.judge import worth_if_ended
from soccero_agents.managers.planner.layout import RANGE
from soccero_agents.managers.planner.options import END, OUTCOME, STAGES, WORST, copy_of
from soccero_agents.managers.planner.picks import try_runs
from soccero_agents.managers.planner.records import Desk, Judge
from soccero_agents.managers.planner.tries import run_at_cost
from soccero_gym.compiling import Array, compiled
from soccero_gym.toolkit import NOWHERE, SELECT, State, Tables

POINT = 0.001  # the price of one, in stakes
# A stage is left if it gains less for each point than a cheaper one, or a dearer one gains more over it. In stakes,
# at an effort of 1.
LEAST_GAIN, MOST_GAIN = 0.006, 0.0056


@compiled
def plan_first_runs(state: State, tables: Tables, judge: Judge, desk: Desk, copies: Array) -> None:
    """Offers single runs, and notes the best of each cost."""
    for cost in range(RANGE + 1):
        desk.best_run[cost], desk.hopes[cost] = WORST, WORST
    desk.stage, desk.paths[0, 0], desk.good, desk.surveyed_ball = 0, END, 0, NOWHERE
    desk.hopes[0] = desk.best_run[0] = worth_if_ended(copy_of(state, copies, OUTCOME), tables, judge, desk)
    desk.stage_worths[0] = desk.hopes[0]
    try_runs(state, tables, judge, desk, copies)


@compiled
def is_promising(desk: Desk, stage: int) -> bool:
    for other in range(RANGE + 1):
        gain = LEAST_GAIN / desk.effort if other < stage else MOST_GAIN * desk.effort
        if desk.hopes[stage] < desk.hopes[other] + desk.stake * gain * (stage - other):
            return False
    return True


@compiled
def plan_runs(state: State, tables: Tables, judge: Judge, desk: Desk, copies: Array) -> None:
    """Offers whole turns."""
    plan_first_runs(state, tables, judge, desk, copies)
    copy_of(state, copies, STAGES)
    for stage in range(1, state.points):
        if is_promising(desk, stage):
            copy = copy_of(copies[STAGES + desk.parents[stage]], copies, STAGES + stage)
            run_at_cost(copy, tables, desk.movers[stage], desk.ends[stage], stage - desk.parents[stage])
            desk.stage = stage
            if copy.phase == SELECT:
                try_runs(copy, tables, judge, desk, copies)
