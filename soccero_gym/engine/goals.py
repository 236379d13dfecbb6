"""Section 7: keeper and goals, with the goal review of section 12."""

from soccero_gym.compiling import compiled
from soccero_gym.engine import events
from soccero_gym.engine.dice import roll
from soccero_gym.engine.names import CORNER, GOAL_KICK, INDIRECT, KICK_OFF, NOWHERE
from soccero_gym.engine.players import keeper_of
from soccero_gym.engine.possession import gain_ball
from soccero_gym.engine.routes import CLEAR, judge_shot
from soccero_gym.engine.state import State
from soccero_gym.engine.tables import Tables
from soccero_gym.engine.whistle import award, end_turn


@compiled
def count_goal(state: State) -> None:
    state.events |= events.GOAL
    state.score[state.turn_side] += 1
    award(state, 1 - state.turn_side, KICK_OFF, NOWHERE)


@compiled
def keeper_gains(state: State) -> None:
    state.events |= events.KEEPER_HOLDS
    gain_ball(state, keeper_of(1 - state.turn_side))
    end_turn(state)


@compiled
def review_goal(state: State, origin: int) -> bool:
    """Whether the goal stands. If it does not, the turn has ended."""
    if roll(state) < 6:
        return True
    state.events |= events.GOAL_REVIEW
    die = roll(state)
    if die % 2 == 0:
        return True
    state.events |= events.GOAL_DISALLOWED
    award(state, 1 - state.turn_side, GOAL_KICK if die == 3 else INDIRECT, origin)
    return False


@compiled
def beats_keeper(state: State, tables: Tables) -> bool:
    """His attempt at a covered shot. If he stops it, the turn has ended."""
    die = roll(state)
    if die <= (4 if tables.more_goals else 3):
        state.events |= events.KEEPER_BEATEN
        return True
    if die == 6:
        keeper_gains(state)
    else:
        state.events |= events.KEEPER_TIPS
        award(state, state.turn_side, CORNER, NOWHERE)
    return False


@compiled
def shoot_at_goal(state: State, tables: Tables, origin: int, is_penalty: bool, reaches_out: bool) -> None:
    """The ball is on its target, in the opposing goal."""
    route = judge_shot(state, tables, 1 - state.turn_side, origin, state.ball, state.in_air, reaches_out)
    if route != CLEAR and not beats_keeper(state, tables):
        return
    if is_penalty or not tables.goal_review or review_goal(state, origin):
        count_goal(state)
