"""What an environment keeps for each match beside its state, and how it is drawn when a match begins."""

from typing import Annotated

import numpy as np

from soccero_gym.compiling import Array, Flag, Float, Int8, Int32, Int64, Stream, compiled, record_dtype
from soccero_gym.engine.dice import STREAM_STEP, below, scramble
from soccero_gym.envs.ending import ENDING, UNDECIDED, Ending

RANDOM_SIDE = -1
MAX_OPPONENTS = 256
NO_LIMIT = 2**62  # of steps

# Managers go by number. These two are not asked like the others.
RANDOM_MANAGER = 0  # it can play inside the compiled step
CALLER = -1  # there is no opponent: whoever calls `step` has both seats


class Seat:
    """The agent's place in one match."""

    stream: Stream  # gives each match its dice and its draws, and the opponent its choices
    next_stream: Stream  # replaces it when the next match begins, if `is_seeded`
    paid: Float  # the standing that the rewards so far have paid for
    steps: Int32
    rules: Int32  # an index in the list of rule sets
    opponent: Int32  # an index in the list of opponents
    manager: Int32  # that opponent's number, which outlasts a change of the list
    side: Int8
    verdict: Int8  # in a scenario
    is_seeded: Flag
    illegal: Flag  # the agent's last action was
    ended: Flag  # the agent has been told of the end, so the next step begins another match


class Setup:
    """The arguments of an environment that compiled code reads."""

    ending: Annotated[Ending, ENDING]  # first, since NumPy does not align a record within a record
    side: Int8
    reward: Int8
    observation: Int8
    plays_random: Flag  # the random manager plays inside the compiled step
    is_scenario: Flag
    rule_sets: Int32
    most_steps: Int64
    # By opponent: its manager's number, and the chance of drawing it or an earlier one.
    managers: Annotated[Array, np.int32, MAX_OPPONENTS]
    chances: Annotated[Array, np.float64, MAX_OPPONENTS]


SEAT, SETUP = record_dtype(Seat), record_dtype(Setup)


@compiled
def next_word(seat: Seat) -> np.uint64:
    seat.stream += STREAM_STEP
    return scramble(seat.stream)


@compiled
def draw_opponent(setup: Setup, word: np.uint64) -> int:
    lot = (word >> np.uint64(11)) / 2.0**53
    opponent = 0
    while lot >= setup.chances[opponent]:
        opponent += 1
    return opponent


@compiled
def draw_seat(seat: Seat, setup: Setup, word: np.uint64) -> None:
    """One random word gives the side, the opponent and the rules, so that a list of one changes no dice."""
    seat.side = below(word, 2) if setup.side == RANDOM_SIDE else setup.side
    seat.opponent = draw_opponent(setup, scramble(word))
    seat.manager = setup.managers[seat.opponent]
    seat.rules = below(scramble(scramble(word)), setup.rule_sets)


@compiled
def kick_off(
    states: Array, seats: Array, row: int, kick_offs: Array, setup: Setup, dice: np.uint64, word: np.uint64
) -> None:
    """Begin a match with those dice, and a seat drawn from that word. `kick_offs` has a state for each rule set."""
    seat = seats[row]
    draw_seat(seat, setup, word)
    seat.paid = 0.0
    seat.steps = 0
    seat.verdict = UNDECIDED
    seat.illegal = seat.ended = False
    states[row] = kick_offs[seat.rules]
    states[row].stream = dice
