"""What a match is worth to a side: the named rewards, and the verdict that ends a scenario."""

from soccero_gym.compiling import Flag, Int8, Int32, compiled, record_dtype
from soccero_gym.engine import events
from soccero_gym.engine.actions import forbid_all
from soccero_gym.engine.board import row_in_frame
from soccero_gym.engine.moves import move
from soccero_gym.engine.names import AWAY, HOME, NOBODY, OVER
from soccero_gym.engine.players import holds_ball
from soccero_gym.engine.state import State
from soccero_gym.engine.tables import Tables
from soccero_gym.engine.turns import forget_turn, outcome

# Each named reward is the change in a side's standing, which starts at zero

REWARDS = ("goals", "outcome", "shaped")
GOALS, OUTCOME, SHAPED = range(3)

POSSESSION_WORTH, GROUND_WORTH = 0.125, 0.25


@compiled
def potential(state: State, tables: Tables, side: int) -> float:
    """For holding the ball and for its row. The other side's is the negative, and at full time it is zero."""
    if state.phase == OVER:
        return 0.0
    if state.ball < 0:  # a spot is being chosen: count the restart as possession, and no ground
        return POSSESSION_WORTH if state.turn_side == side else -POSSESSION_WORTH
    possession = (1 if holds_ball(state, side) else 0) - (1 if holds_ball(state, 1 - side) else 0)
    ground = 2 * row_in_frame(tables, side, state.ball) / (tables.height - 1) - 1
    return POSSESSION_WORTH * possession + GROUND_WORTH * ground


@compiled
def standing(state: State, tables: Tables, side: int, reward: int) -> float:
    if reward == OUTCOME:
        return outcome(state, side)
    lead = state.score[side] - state.score[1 - side]
    return lead + (potential(state, tables, side) if reward == SHAPED else 0.0)


# A scenario's end is judged whenever a turn ends. The agent is always home

AIMS = ("goal", "ball", "win", "win_or_draw")
GOAL, BALL, WIN, WIN_OR_DRAW = range(4)
FAILURE, UNDECIDED, SUCCESS = -1, 0, 1


class Ending:
    """A scenario's `End`, as compiled code reads it."""

    aim: Int8
    keep_ball: Flag
    headers: Int32


ENDING = record_dtype(Ending)


@compiled
def judge(state: State, ending: Ending, scorer: int, headers: int) -> int:
    """The verdict on a turn that has just ended. A side has the ball if it was last to hold it, or has a restart."""
    if scorer != NOBODY and (ending.aim == GOAL or ending.aim == BALL):
        return SUCCESS if scorer == HOME and headers >= ending.headers else FAILURE
    if ending.aim == BALL and state.last_side == HOME:
        return SUCCESS
    if ending.keep_ball and state.last_side == AWAY and scorer != HOME:
        return FAILURE
    if state.phase != OVER:
        return UNDECIDED
    enough = 1 if ending.aim == WIN else 0 if ending.aim == WIN_OR_DRAW else 2
    return SUCCESS if outcome(state, HOME) >= enough else FAILURE


@compiled
def blow_final_whistle(state: State, tables: Tables, last_ball: int) -> None:
    """End the match where it stands, dropping any restart that has just begun."""
    forget_turn(state)
    forbid_all(state, tables)
    state.phase, state.to_move = OVER, NOBODY
    state.ball = last_ball if state.ball < 0 else state.ball


@compiled
def judged_move(state: State, tables: Tables, ending: Ending, action: int) -> int:
    """One move, and the verdict after it. Once there is one, the match is over."""
    home_goals, headers, ball = int(state.score[HOME]), int(state.headers), int(state.ball)
    move(state, tables, action)
    if not state.events & events.TURN_END:
        return UNDECIDED
    scorer = NOBODY if not state.events & events.GOAL else HOME if state.score[HOME] > home_goals else AWAY
    verdict = judge(state, ending, scorer, headers)
    if verdict != UNDECIDED:
        blow_final_whistle(state, tables, ball)
    return verdict
