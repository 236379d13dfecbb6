"""The compiled step of an agent against an opponent: how a match begins, its moves, and what the agent is told.

Moving and observing are one pass, since a second would fetch every match from memory again.
"""

import functools
from collections.abc import Callable
from typing import Annotated, Any

import numpy as np

from soccero_gym.compiling import (
    Array,
    Flag,
    Float,
    Int8,
    Int32,
    Int64,
    Stream,
    compiled,
    kernel,
    on_stack,
    prefetch,
    record_dtype,
)
from soccero_gym.engine import events
from soccero_gym.engine.actions import count_legal, is_legal, next_legal, random_legal, write_mask
from soccero_gym.engine.dice import STREAM_STEP, below, scramble
from soccero_gym.engine.moves import move
from soccero_gym.engine.names import AWAY, DONE, HOME, OVER
from soccero_gym.engine.state import STATE, State
from soccero_gym.engine.tables import Tables
from soccero_gym.engine.turns import outcome
from soccero_gym.observations.kinds import TACTICAL, observe_into
from soccero_gym.rewards import ENDING, OUTCOME, SUCCESS, UNDECIDED, Ending, judged_move, standing
from soccero_gym.tactics import LONGEST_PLAY, has_choice, plan_tactic, write_tactics

RANDOM_SIDE = -1
MAX_LISTED = 256  # opponents, or rule sets
NO_LIMIT = 2**62  # of steps

# Managers go by number. These two are not asked like the others.
RANDOM_MANAGER = 0  # it can play inside the compiled step
CALLER = -1  # there is no opponent: whoever calls `step` has both seats

# In place of an action.
CARRY_ON = -3  # nobody has decided anything
RESUME = -4  # the same, for a match that waited for the opponent; any other is left as it is
NO_CHOICE = -5  # the agent is to move, and every tactic plays the same

AHEAD = 2  # matches that are fetched from memory before their turn


class Seat:
    """The agent's place in one match."""

    stream: Stream  # gives each match its dice and its draws, and the opponent its choices
    next_stream: Stream  # replaces it when the next match begins, if `is_seeded`
    paid: Float  # the standing that the rewards so far have paid for
    steps: Int32
    turns: Int32  # that `play_through` has seen end
    rules: Int32  # an index in the list of rule sets
    tables: Int32  # where that rule set is kept, which moves if the list changes
    opponent: Int32  # an index in the list of opponents
    manager: Int32  # that opponent's number, which outlasts a change of the list
    side: Int8
    verdict: Int8  # in a scenario
    is_seeded: Flag
    illegal: Flag  # the agent's last action was
    ended: Flag  # the agent has been told of the end, so the next step begins another match
    is_new: Flag  # the opponent has not been asked in this match, so what it remembers is of another
    remembers: Flag  # the opponent does, so it is asked at every decision
    played: Int8  # how many actions the last tactic played
    play: Annotated[Array, np.int16, LONGEST_PLAY]


class Setup:
    """The arguments of an environment that compiled code reads."""

    ending: Annotated[Ending, ENDING]  # first, since NumPy does not align a record within a record
    side: Int8
    reward: Int8
    observation: Int8
    is_watched: Flag  # a call makes one move or plays one tactic, so even the random manager is asked from outside
    is_scenario: Flag
    skips_forced: Flag
    has_two_seats: Flag  # rewards are counted for home
    even_rule_sets: Int32  # how many, or 0 if they have weights
    starts: Int32  # how many, or 0 if matches start from the kick-off
    most_steps: Int64
    # By opponent: its manager's number, whether it remembers, and the chance of drawing it or an earlier one.
    managers: Annotated[Array, np.int32, MAX_LISTED]
    remembers: Annotated[Array, np.int8, MAX_LISTED]
    chances: Annotated[Array, np.float64, MAX_LISTED]
    # By rule set: the same chance, and how many starts are under it or an earlier one.
    rule_chances: Annotated[Array, np.float64, MAX_LISTED]
    start_ends: Annotated[Array, np.int32, MAX_LISTED]


class Report:
    """What the agent is told of one match, under Gymnasium's names and those of `info`."""

    reward: Float
    goals_for: Int64
    goals_against: Int64
    outcome: Int64
    opponent: Int64
    rules: Int64
    illegal_action: Flag
    terminated: Flag
    truncated: Flag
    waiting: Flag  # for the opponent, so the rest is out of date


class Copy:
    """A match as a compiled manager is shown it."""

    state: Annotated[State, STATE]


SEAT, SETUP, REPORT, COPY = map(record_dtype, (Seat, Setup, Report, Copy))


# Beginning a match


@compiled
def next_word(seat: Seat) -> np.uint64:
    seat.stream += STREAM_STEP
    return scramble(seat.stream)


@compiled
def draw_by_weight(chances: Array, word: np.uint64) -> int:
    lot = (word >> np.uint64(11)) / 2.0**53
    index = 0
    while lot >= chances[index]:
        index += 1
    return index


@compiled
def draw_start(seat: Seat, setup: Setup, word: np.uint64) -> int:
    """The seat's rule set, and an index in `starts`, which is in the order of the rule sets."""
    if setup.starts == 0:
        even = setup.even_rule_sets
        seat.rules = below(word, even) if even else draw_by_weight(setup.rule_chances, word)
        return seat.rules
    start = int(word >> np.uint64(1)) % int(setup.starts)
    seat.rules = 0
    while start >= setup.start_ends[seat.rules]:
        seat.rules += 1
    return start


@compiled
def take_position(state: State, seat: Seat, setup: Setup) -> None:
    """Where the side is left to chance, the agent takes the side to move. The goals so far are not paid for."""
    if setup.side == RANDOM_SIDE:
        seat.side = state.to_move
    lead = state.score[HOME] - state.score[AWAY]
    seat.paid = 0.0 if setup.reward == OUTCOME else float(lead if seat.side == HOME or setup.has_two_seats else -lead)


@compiled
def kick_off(
    states: Array, seats: Array, row: int, starts: Array, setup: Setup, dice: np.uint64, word: np.uint64
) -> None:
    """Begin a match with those dice. One word gives the side, opponent and start, so a list of one changes no dice."""
    seat = seats[row]
    seat.side = below(word, 2) if setup.side == RANDOM_SIDE else setup.side
    seat.opponent = draw_by_weight(setup.chances, scramble(word))
    seat.manager, seat.remembers = setup.managers[seat.opponent], setup.remembers[seat.opponent] != 0
    states[row] = starts[draw_start(seat, setup, scramble(scramble(word)))]
    states[row].stream = dice
    seat.tables = seat.rules
    seat.paid = 0.0
    seat.steps = 0
    seat.verdict = UNDECIDED
    seat.illegal = seat.ended = False
    seat.is_new = True
    if setup.starts:
        take_position(states[row], seat, setup)


@kernel
def place_matches(states: Array, seats: Array, setups: Array, rows: Array, positions: Array, rules: Array) -> None:
    """Move matches that have just begun to other positions. They keep their dice."""
    for index in range(len(rows)):
        row = rows[index]
        dice = states[row].stream
        states[row] = positions[index]
        states[row].stream = dice
        seats[row].rules = seats[row].tables = rules[index]
        take_position(states[row], seats[row], setups[0])


@compiled
def begin_match(states: Array, seats: Array, row: int, starts: Array, setup: Setup) -> None:
    seat = seats[row]
    if seat.is_seeded:
        seat.stream = seat.next_stream
        seat.is_seeded = False
    dice = next_word(seat)
    kick_off(states, seats, row, starts, setup, dice, next_word(seat))


@kernel
def begin_matches(states: Array, seats: Array, starts: Array, setups: Array, rows: Array) -> None:
    for row in rows:
        begin_match(states, seats, row, starts, setups[0])


# Moves


@compiled
def make_move(state: State, seat: Seat, tables: Tables, setup: Setup, action: int) -> None:
    if setup.is_scenario:
        seat.verdict = judged_move(state, tables, setup.ending, action)
    else:
        move(state, tables, action)


@compiled
def play_through(state: State, seat: Seat, tables: Tables, setup: Setup, action: int) -> None:
    """A move and, if they are skipped, the forced ones after it, but for those of an opponent that remembers."""
    while state.phase != OVER:
        make_move(state, seat, tables, setup, action)
        seat.turns += 1 if state.events & events.TURN_END else 0
        if not setup.skips_forced or count_legal(state, tables) != 1 or (seat.remembers and state.to_move != seat.side):
            return
        action = next_legal(state, tables, 0)


@compiled
def by_chance(state: State, tables: Tables, settings: bool) -> int:
    """The random manager, as a compiled one."""
    return random_legal(state, tables, state.stream)


@compiled
def reply_at_random(state: State, seat: Seat, tables: Tables, setup: Setup) -> None:
    if seat.manager == RANDOM_MANAGER and not setup.is_watched:
        while state.to_move == 1 - seat.side:
            make_move(state, seat, tables, setup, random_legal(state, tables, next_word(seat)))


@compiled
def play_action(state: State, seat: Seat, tables: Tables, setup: Setup, action: int) -> bool:
    """That of whoever is to move. Returns whether the match then waits for the opponent.

    If the opponent ended the match before the agent's first decision, that is ignored.
    """
    if action != CARRY_ON:
        is_live = state.phase != OVER
        if state.to_move != 1 - seat.side:
            seat.illegal = is_live and not is_legal(state, action)
            seat.steps += 1
        if is_live:
            make_move(state, seat, tables, setup, action)
    reply_at_random(state, seat, tables, setup)
    return state.to_move == 1 - seat.side


@compiled
def run_tactic(state: State, seat: Seat, tables: Tables, setup: Setup, tactic: int) -> None:
    for index in range(plan_tactic(state, tables, tactic, seat.play)):
        if state.phase != OVER:  # a scenario can end sooner
            make_move(state, seat, tables, setup, seat.play[index])
            seat.played = index + 1


@compiled
def play_tactic(state: State, seat: Seat, tables: Tables, setup: Setup, action: int) -> bool:
    """`play_action`, where the agent's is a tactic. It is not asked where it has no choice."""
    seat.played = 0
    if action != CARRY_ON and state.to_move == 1 - seat.side:
        make_move(state, seat, tables, setup, action)
    elif action != CARRY_ON:
        seat.steps += 0 if action == NO_CHOICE else 1
        run_tactic(state, seat, tables, setup, max(action, 0))
    while True:
        reply_at_random(state, seat, tables, setup)
        if state.to_move != seat.side or has_choice(state, tables):
            return state.to_move == 1 - seat.side
        if setup.is_watched:
            return True
        run_tactic(state, seat, tables, setup, 0)


@functools.cache
def replying(choose: Callable[[State, Tables, Any], int]) -> Any:
    """The kernel in which a compiled manager plays all its replies, with the choices that it makes when it is asked."""

    @kernel
    def reply(
        rows: Array, states: Array, seats: Array, tables_array: Array, setups: Array, manager: int, settings: Any
    ) -> None:
        copy = on_stack(COPY)
        for row in rows:
            seat = seats[row]
            if seat.manager == manager:
                state, tables = states[row], tables_array[seat.tables]
                while state.to_move == 1 - seat.side:
                    copy.state = state
                    copy.state.stream = next_word(seat)
                    play_through(state, seat, tables, setups[0], choose(copy.state, tables, settings))

    return reply


# What the agent is told


@compiled
def pay(state: State, seat: Seat, tables: Tables, setup: Setup) -> float:
    """A reset pays nothing: what happens before the agent's first decision is paid with its first step."""
    if seat.steps == 0:
        return 0.0
    before = seat.paid
    if setup.is_scenario:
        seat.paid = 1.0 if seat.verdict == SUCCESS else 0.0
    else:
        seat.paid = standing(state, tables, seat.side, setup.reward)
    return seat.paid - before


@compiled
def write_report(state: State, seat: Seat, tables: Tables, setup: Setup, report: Report) -> None:
    report.reward = pay(state, seat, tables, setup)
    report.goals_for = state.score[seat.side]
    report.goals_against = state.score[1 - seat.side]
    report.outcome = seat.verdict if setup.is_scenario else outcome(state, seat.side)
    report.opponent = seat.opponent
    report.rules = seat.rules
    report.illegal_action = seat.illegal
    report.terminated = state.phase == OVER and seat.steps > 0
    report.truncated = seat.steps >= setup.most_steps
    seat.ended = report.terminated or report.truncated


@compiled
def write_agents_mask(state: State, seat: Seat, tables: Tables, mask: Array) -> None:
    """If the match ended before the agent's first decision, it has `DONE`, so that a reset never gives no action."""
    write_mask(state, mask)
    if seat.steps == 0 and state.phase == OVER:
        mask[tables.squares + DONE] = 1


@kernel
def write_agents_masks(states: Array, seats: Array, tables_array: Array, masks: Array) -> None:
    for row in range(len(states)):
        write_agents_mask(states[row], seats[row], tables_array[seats[row].tables], masks[row])


@compiled
def show_actions(state: State, seat: Seat, tables: Tables, setup: Setup, observation: Array, mask: Array) -> None:
    observe_into(state, tables, seat.side, setup.observation, observation)
    write_agents_mask(state, seat, tables, mask)


@compiled
def show_tactics(state: State, seat: Seat, tables: Tables, setup: Setup, observation: Array, mask: Array) -> None:
    if setup.observation == TACTICAL:
        write_tactics(state, tables, seat.side, observation.view(np.float32))
    for tactic in range(len(mask)):
        mask[tactic] = 1


def _advancing(play: Callable[..., bool], show: Callable[..., None]) -> Any:
    """One kernel for each kind of action, so that nobody waits for the other's code to compile."""

    @kernel
    def advance(
        rows: Array,
        actions: Array,
        observations: Array,
        masks: Array,
        states: Array,
        seats: Array,
        reports: Array,
        starts: Array,
        tables_array: Array,
        setups: Array,
    ) -> int:
        """Play `actions[i]` in match `rows[i]`, or begin its next match if it has ended. Counts those left waiting.

        Those that wait for the agent, or are over, get a row of `observations` and `masks`, and a report.
        """
        setup, waiting = setups[0], 0  # Numba unpacks an array of one record far faster than a record
        for index in range(len(rows)):
            row, action = rows[index], actions[index]
            state, seat, report = states[row], seats[row], reports[row]
            if action == RESUME:
                if not report.waiting:
                    continue
                action = CARRY_ON
            prefetch(states[rows[min(index + AHEAD, len(rows) - 1)]])
            if seat.ended and action != CARRY_ON:
                begin_match(states, seats, row, starts, setup)
                action = CARRY_ON
            tables = tables_array[seat.tables]
            report.waiting = play(state, seat, tables, setup, action)
            if report.waiting:
                waiting += 1
            else:
                show(state, seat, tables, setup, observations[row], masks[row])
                write_report(state, seat, tables, setup, report)
        return waiting

    return advance


advance = _advancing(play_action, show_actions)
advance_by_tactics = _advancing(play_tactic, show_tactics)
