"""The look-ahead's records, in one block of memory. Only the functions that share out the work take all of it."""

from typing import Annotated

from soccero_agents.managers.common.records import padded_dtype
from soccero_agents.managers.planner.lookahead.decision import DECISION, Decision, Room, copy_of, read_decision
from soccero_agents.managers.planner.lookahead.free_moves import FREE_MOVES, FreeMoves
from soccero_agents.managers.planner.lookahead.kicks import KICKS, Kicks, forget_outcomes
from soccero_agents.managers.planner.lookahead.options import OPTIONS, Options
from soccero_agents.managers.planner.lookahead.rolls import ROLLS, Rolls
from soccero_agents.managers.planner.lookahead.runs import RUNS, Runs
from soccero_agents.managers.planner.lookahead.tackles import TACKLES, Tackles
from soccero_agents.managers.planner.value.evaluator import Evaluator
from soccero_gym.compiling import compiled
from soccero_gym.toolkit import State, Tables


class Workspace:
    decision: Annotated[Decision, DECISION]
    options: Annotated[Options, OPTIONS]  # of the decision
    runs: Annotated[Runs, RUNS]
    tackles: Annotated[Tackles, TACKLES]
    kicks: Annotated[Kicks, KICKS]
    rolls: Annotated[Rolls, ROLLS]
    free_moves: Annotated[FreeMoves, FREE_MOVES]
    position: Room
    outcome: Room  # of a single action


WORKSPACE = padded_dtype(Workspace)


@compiled
def begin_decision(state: State, tables: Tables, evaluator: Evaluator, width: int, work: Workspace) -> State:
    """Returns the copy to plan on. It has dice of its own, so the planner never sees the real ones."""
    read_decision(state, tables, evaluator, width, work.decision)
    forget_outcomes(work.kicks)
    work.options.count = 0
    copy = copy_of(state, work.position)
    copy.stream = work.decision.seed
    return copy
