"""The compiled step of an agent against an opponent: its move, the replies, and what it is then told.

Moving and observing are one pass, since a second would fetch every match from memory again.
"""

from soccero_gym.compiling import Array, Flag, Float, Int64, compiled, kernel, prefetch, record_dtype
from soccero_gym.engine.actions import is_legal, random_legal, write_mask
from soccero_gym.engine.moves import move
from soccero_gym.engine.names import OVER
from soccero_gym.engine.state import State
from soccero_gym.engine.tables import Tables
from soccero_gym.engine.turns import outcome
from soccero_gym.envs.ending import SUCCESS, judged_move
from soccero_gym.envs.rewards import standing
from soccero_gym.envs.seats import RANDOM_MANAGER, Seat, Setup, kick_off, next_word
from soccero_gym.observations.kinds import observe_into

CARRY_ON = -3  # in place of an action: nobody has decided anything
AHEAD = 2  # matches that are fetched from memory before their turn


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


REPORT = record_dtype(Report)


@compiled
def begin_match(states: Array, seats: Array, row: int, kick_offs: Array, setup: Setup) -> None:
    seat = seats[row]
    if seat.is_seeded:
        seat.stream = seat.next_stream
        seat.is_seeded = False
    dice = next_word(seat)
    kick_off(states, seats, row, kick_offs, setup, dice, next_word(seat))


@kernel
def begin_matches(states: Array, seats: Array, kick_offs: Array, setups: Array, rows: Array) -> None:
    for row in rows:
        begin_match(states, seats, row, kick_offs, setups[0])


@compiled
def make_move(state: State, seat: Seat, tables: Tables, setup: Setup, action: int) -> None:
    if setup.is_scenario:
        seat.verdict = judged_move(state, tables, setup.ending, action)
    else:
        move(state, tables, action)


@compiled
def play(state: State, seat: Seat, tables: Tables, setup: Setup, action: int) -> None:
    """The action of whoever is to move. If the opponent ended the match before the agent's first, that is ignored."""
    is_live = state.phase != OVER
    if state.to_move != 1 - seat.side:
        seat.illegal = is_live and not is_legal(state, action)
        seat.steps += 1
    if is_live:
        make_move(state, seat, tables, setup, action)


@compiled
def reply_at_random(state: State, seat: Seat, tables: Tables, setup: Setup) -> None:
    while state.to_move == 1 - seat.side:
        make_move(state, seat, tables, setup, random_legal(state, tables, next_word(seat)))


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


@kernel
def advance(
    rows: Array,
    actions: Array,
    observations: Array,
    masks: Array,
    states: Array,
    seats: Array,
    reports: Array,
    kick_offs: Array,
    tables_array: Array,
    setups: Array,
) -> None:
    """Play `actions[i]` in match `rows[i]`, or begin its next match if it has ended.

    Those that then wait for the agent, or are over, get a row of `observations` and `masks`, and a report.
    """
    setup = setups[0]  # Numba unpacks an array of one record far faster than a record
    for index in range(len(rows)):
        prefetch(states[rows[min(index + AHEAD, len(rows) - 1)]])
        row, action = rows[index], actions[index]
        state, seat, report = states[row], seats[row], reports[row]
        if seat.ended and action != CARRY_ON:
            begin_match(states, seats, row, kick_offs, setup)
            action = CARRY_ON
        tables = tables_array[seat.rules]
        if action != CARRY_ON:
            play(state, seat, tables, setup, action)
        if seat.manager == RANDOM_MANAGER and setup.plays_random:
            reply_at_random(state, seat, tables, setup)
        report.waiting = state.to_move == 1 - seat.side
        if not report.waiting:
            observe_into(state, tables, seat.side, setup.observation, observations[row])
            write_mask(state, masks[row])
            write_report(state, seat, tables, setup, report)
