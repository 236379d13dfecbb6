"""One compiled call that advances a batch of matches and fills its results."""

from typing import Annotated

import numpy as np

from soccero_gym.compiling import Array, Flag, Int8, Int32, Stream, compiled, kernel, record_dtype
from soccero_gym.compiling.atomics import atomic_load, atomic_raise_to, pause
from soccero_gym.compiling.prefetching import prefetch
from soccero_gym.engine.actions import is_legal, random_legal, write_mask
from soccero_gym.engine.dice import STREAM_STEP, below, scramble
from soccero_gym.engine.moves import move
from soccero_gym.engine.names import OVER
from soccero_gym.engine.state import State
from soccero_gym.engine.tables import Tables
from soccero_gym.engine.turns import outcome
from soccero_gym.envs.rewards import standing
from soccero_gym.observations.kinds import write_observation

NEW_MATCH = -3  # in place of an action
RANDOM_SIDE = -1
MAX_OPPONENTS = 256
CACHED_ROWS = 2048  # about as many states as stay in the caches between steps
COMPILED_RANDOM = 0  # the opponent that plays inside the compiled call

# The rows of a report, which has a column a match.
REWARD, FULL_TIME, ILLEGAL, GOALS_FOR, GOALS_AGAINST, RESULT, WAITING, REPORT_ROWS = range(8)


class Seat:
    """What an environment keeps for one match beside its state."""

    stream: Stream  # gives each match its dice and its side, and the opponent its choices
    standing: Annotated[float, np.float64]  # the sum of the rewards so far
    steps: Int32
    opponent: Int32
    side: Int8
    illegal: Flag  # the agent's last action was


class Setup:
    """The arguments of an environment that compiled code reads."""

    side: Int8
    reward: Int8
    # For the matches that start from now on: each opponent's number, and the chance of drawing it or an earlier one.
    opponents: Annotated[Array, np.int32, MAX_OPPONENTS]
    chances: Annotated[Array, np.float64, MAX_OPPONENTS]


SEAT, SETUP = record_dtype(Seat), record_dtype(Setup)


@compiled
def next_word(seat: Seat) -> np.uint64:
    seat.stream += STREAM_STEP
    return scramble(seat.stream)


@compiled
def take_seat(state: State, seat: Seat, setup: Setup) -> None:
    state.stream = next_word(seat)
    word = next_word(seat)
    coin, lot, drawn = below(word, 2), (scramble(word) >> np.uint64(11)) / 2.0**53, 0
    while lot >= setup.chances[drawn]:
        drawn += 1
    seat.side = coin if setup.side == RANDOM_SIDE else setup.side
    seat.opponent, seat.standing, seat.steps, seat.illegal = setup.opponents[drawn], 0.0, 0, False


@compiled
def play(state: State, seat: Seat, tables: Tables, action: int) -> None:
    """One move by whoever is to move, unless the match is new, and then the compiled opponent's replies."""
    if action != NEW_MATCH and state.to_move == seat.side:
        seat.illegal = not is_legal(state, action)
        seat.steps += 1
    if action != NEW_MATCH:
        move(state, tables, action)
    while seat.opponent == COMPILED_RANDOM and state.to_move == 1 - seat.side:
        move(state, tables, random_legal(state, tables, next_word(seat)))


@compiled
def write_report(state: State, seat: Seat, tables: Tables, setup: Setup, report: Array, row: int) -> None:
    """A reset pays nothing: what happens before the agent's first decision is paid with its first step."""
    now = standing(state, tables, seat.side, setup.reward) if seat.steps else 0.0
    report[REWARD, row], seat.standing = now - seat.standing, now
    report[FULL_TIME, row] = state.phase == OVER
    report[ILLEGAL, row] = seat.illegal
    report[GOALS_FOR, row] = state.score[seat.side]
    report[GOALS_AGAINST, row] = state.score[1 - seat.side]
    report[RESULT, row] = outcome(state, seat.side)


# Threads share a job through `control`: the number of the newest job, and then, for each chunk of
# the rows, the last job that claimed it and the last that finished it. Each has its own cache line.
LINE, CHUNK_ROWS = 8, 32
SPINS_BEFORE_SLEEP = 200_000  # a few milliseconds


@compiled
def claim(control: Array, chunk: int, job: int) -> bool:
    place = LINE * (1 + chunk)
    return atomic_load(control, place) < job and atomic_raise_to(control, place, job) < job


@compiled
def wait_for_chunks(control: Array, chunks: int, job: int) -> None:
    for chunk in range(chunks):
        while atomic_load(control, LINE * (1 + chunk) + 1) < job:
            pause()


@compiled
def wait_for_next_job(control: Array, job: int) -> None:
    for _ in range(SPINS_BEFORE_SLEEP):
        if atomic_load(control, 0) > job:
            return
        pause()


@kernel
def advance(
    states: Array,
    seats: Array,
    kick_off: Array,
    tables_array: Array,
    setups: Array,
    rows: Array,
    actions: Array,
    vectors: Array,
    grids: Array,
    masks: Array,
    report: Array,
    control: Array,
    job: int,
    worker: int,
    workers: int,
) -> None:
    """Play `actions[i]` in match `rows[i]`. Fill the results of those that then wait for the agent, or are over.

    With more than one worker, each calls this with the same job. It starts on its own share of the
    chunks, which stays in its core's cache, and then takes what the others have not reached.
    """
    tables, setup = tables_array[0], setups[0]  # Numba unpacks an array of one record far faster than a record
    chunks = (len(rows) + CHUNK_ROWS - 1) // CHUNK_ROWS
    if workers > 1 and worker == 0:
        atomic_raise_to(control, 0, job)
    first, end = worker * chunks // workers, (worker + 1) * chunks // workers
    for turn in range(chunks):
        chunk = first + turn if first + turn < end else (end - 1 - turn) % chunks
        if workers > 1 and not claim(control, chunk, job):
            continue
        for index in range(chunk * CHUNK_ROWS, min(len(rows), (chunk + 1) * CHUNK_ROWS)):
            row, action = rows[index], actions[index]
            state, seat = states[row], seats[row]
            if len(rows) > CACHED_ROWS:
                prefetch(states[rows[min(index + 2, len(rows) - 1)]])
            if action == NEW_MATCH or state.phase == OVER:
                states[row] = kick_off[0]
                take_seat(state, seat, setup)
                action = NEW_MATCH
            play(state, seat, tables, action)
            waiting = state.to_move == 1 - seat.side
            report[WAITING, row] = waiting
            if not waiting:
                write_observation(state, tables, seat.side, vectors, grids, row)
                write_mask(state, masks[row])
                write_report(state, seat, tables, setup, report, row)
        if workers > 1:
            atomic_raise_to(control, LINE * (1 + chunk) + 1, job)
    if workers > 1 and worker == 0:
        wait_for_chunks(control, chunks, job)
    elif workers > 1:
        wait_for_next_job(control, job)
