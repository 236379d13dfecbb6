"""Finding the options of one decision, by its phase."""

from soccero_agents.managers.planner.features.description import Description
from soccero_agents.managers.planner.features.layout import LOOSE
from soccero_agents.managers.planner.features.players import NO_TACKLE
from soccero_agents.managers.planner.lookahead import tuning
from soccero_agents.managers.planner.lookahead.decision import Decision, Room, copy_of, worth, worth_if_ended
from soccero_agents.managers.planner.lookahead.free_moves import plan_lift, plan_place
from soccero_agents.managers.planner.lookahead.kicks import find_targets, kick_worth, lofted_worth
from soccero_agents.managers.planner.lookahead.options import BUTTON, best_option, offer, offer_all
from soccero_agents.managers.planner.lookahead.rolls import find_moves_by_roll, roll_worth
from soccero_agents.managers.planner.lookahead.runs import find_runs
from soccero_agents.managers.planner.lookahead.tackles import find_tackles
from soccero_agents.managers.planner.lookahead.workspace import Workspace
from soccero_agents.managers.planner.value.evaluator import Evaluator, value
from soccero_gym.compiling import compiled
from soccero_gym.toolkit import (
    AIM,
    DECLARE,
    DONE,
    HANDS,
    HEAD,
    HEADED_BALL,
    HEADER,
    KICK,
    LIFT,
    ONE,
    OPEN_PLAY,
    PLACE,
    RUN,
    SELECT,
    SHOOT,
    TWO,
    State,
    Tables,
    is_legal,
    move,
    next_legal,
    x_of,
    y_of,
)

MAX_TRIED = 16  # when the legal actions are simply played out


@compiled
def action_worth(
    state: State, tables: Tables, evaluator: Evaluator, decision: Decision, action: int, room: Room
) -> float:
    """By playing it once. A run counts as the turn's last."""
    copy = copy_of(state, room)
    move(copy, tables, action)
    if state.phase == RUN and copy.phase <= RUN and copy.turn == state.turn:
        return worth_if_ended(copy, tables, evaluator, decision)
    return worth(copy, tables, evaluator, decision)


@compiled
def plan_plainly(state: State, tables: Tables, evaluator: Evaluator, work: Workspace) -> None:
    """For a restart's spot and taker, and wherever nothing else was found."""
    action = next_legal(state, tables, 0)
    while action >= 0 and work.options.count < MAX_TRIED:
        found = action_worth(state, tables, evaluator, work.decision, action, work.outcome)
        offer(action, found, BUTTON, 0, work.options)
        action = next_legal(state, tables, action + 1)


@compiled
def plan_buttons(state: State, tables: Tables, evaluator: Evaluator, work: Workspace) -> None:
    """Ending the turn, kicking and heading."""
    ended = worth_if_ended(copy_of(state, work.outcome), tables, evaluator, work.decision)
    offer(tables.squares + DONE, ended, BUTTON, 0, work.options)
    if is_legal(state, tables.squares + KICK):
        kicked = kick_worth(state, tables, evaluator, work.decision, ended, work.kicks)
        offer(tables.squares + KICK, kicked, BUTTON, state.points, work.options)
    if is_legal(state, tables.squares + HEAD):
        headed = lofted_worth(state, tables, evaluator, work.decision, HEADED_BALL, work.kicks)
        offer(tables.squares + HEAD, headed, BUTTON, 0, work.options)


@compiled
def is_on_edge(tables: Tables, square: int) -> bool:
    x, y = x_of(tables, square), y_of(tables, square)
    return x == 1 or y == 1 or x == tables.width - 2 or y == tables.height - 2


@compiled
def is_contested(state: State, tables: Tables, description: Description) -> bool:
    """Whether any declaration but TWO could be the best."""
    if state.restart != OPEN_PLAY or is_legal(state, tables.squares + HANDS):
        return True
    if description.attack_view.situation == LOOSE:
        return False
    if not description.attack_view.moving:
        return description.tackle_gap < NO_TACKLE
    may_deflect = tables.deflection and description.tackle_gap == 1 and is_on_edge(tables, state.ball)
    return description.shot.chance >= tuning.LEAST_SHOT or may_deflect


@compiled
def plan_declaration(state: State, tables: Tables, evaluator: Evaluator, work: Workspace) -> float:
    """Returns the position's value."""
    decision = work.decision
    now = value(state, tables, evaluator, decision.side)
    if not is_contested(state, tables, evaluator.description):
        offer(tables.squares + TWO, now, BUTTON, 0, work.options)
        offer(tables.squares + ONE, now - tuning.UNPLANNED * decision.stake, BUTTON, 0, work.options)
        return now
    work.rolls.retaken = now
    find_moves_by_roll(state, tables, evaluator, decision, work.runs, work.tackles, work.rolls)
    for button in range(ONE, SHOOT + 1):
        if is_legal(state, tables.squares + button):
            rolled = roll_worth(state, tables, evaluator, decision, button, work.kicks, work.rolls)
            offer(tables.squares + button, rolled, BUTTON, 0, work.options)
    if is_legal(state, tables.squares + HANDS):
        in_hands = action_worth(state, tables, evaluator, decision, tables.squares + HANDS, work.outcome)
        offer(tables.squares + HANDS, in_hands, BUTTON, 0, work.options)
    return now


@compiled
def find_options(state: State, tables: Tables, evaluator: Evaluator, work: Workspace) -> float:
    """Lists at least one option. Returns the position's value before a declaration, and otherwise the best worth."""
    if state.phase == DECLARE:
        return plan_declaration(state, tables, evaluator, work)
    if state.phase == SELECT or state.phase == RUN:
        find_runs(state, tables, evaluator, work.decision, work.runs)
        offer_all(work.runs.tries.options, work.options)
        find_tackles(state, tables, evaluator, work.decision, work.tackles)
        offer_all(work.tackles.options, work.options)
    if state.phase == SELECT or state.phase == HEADER:
        plan_buttons(state, tables, evaluator, work)
    elif state.phase == AIM:
        find_targets(state, tables, evaluator, work.decision, work.kicks)
        offer_all(work.kicks.options, work.options)
    elif state.phase == LIFT:
        plan_lift(state, tables, evaluator, work.decision, work.free_moves, work.options)
    elif state.phase == PLACE:
        plan_place(state, tables, evaluator, work.decision, work.free_moves, work.options)
    if work.options.count == 0:
        plan_plainly(state, tables, evaluator, work)
    return work.options.worths[best_option(work.options)]
