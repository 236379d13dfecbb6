"""The set of legal actions: one bit an action, in the frame of the side to move."""

import numpy as np

from soccero_gym.compiling import Array, compiled, count_bits, lowest_bit, spread_bits
from soccero_gym.engine.board import in_frame, squared_distance, word_of
from soccero_gym.engine.dice import below
from soccero_gym.engine.names import WORD_BITS
from soccero_gym.engine.state import State
from soccero_gym.engine.tables import Tables

ALL_BITS = (1 << WORD_BITS) - 1


@compiled
def is_legal(state: State, action: int) -> bool:
    """Whether the side to move may play that action, in its own frame."""
    return (state.legal[word_of(action)] >> (action & 31)) & 1 != 0


@compiled
def allow_if(state: State, action: int, condition: bool) -> None:
    """Written without a branch, which the processor could not predict."""
    state.legal[word_of(action)] |= (1 if condition else 0) << (action & 31)


@compiled
def allow_square(state: State, tables: Tables, square: int) -> None:
    allow_if(state, in_frame(tables, state.to_move, square), True)


@compiled
def allow_button(state: State, tables: Tables, button: int) -> None:
    allow_if(state, tables.squares + button, True)


@compiled
def forbid(state: State, action: int) -> None:
    state.legal[word_of(action)] &= ALL_BITS ^ (1 << (action & 31))


@compiled
def forbid_all(state: State, tables: Tables) -> None:
    """Empty the set of legal actions."""
    for word in range(tables.words):
        state.legal[word] = 0


@compiled
def forbid_zones(state: State, tables: Tables, zones: int) -> None:
    while zones:
        zone = lowest_bit(zones)
        zones &= zones - 1
        for word in range(tables.words):
            state.legal[word] &= ~tables.zone_squares[zone, word]


@compiled
def count_legal(state: State, tables: Tables) -> int:
    count = 0
    for word in range(tables.words):
        count += count_bits(state.legal[word])
    return count


@compiled
def next_legal(state: State, tables: Tables, start: int) -> int:
    """The lowest legal action from `start` on, or -1."""
    wanted = ALL_BITS << (start & 31)
    for word in range(start >> 5, tables.words):
        if state.legal[word] & (wanted & ALL_BITS):
            return WORD_BITS * word + lowest_bit(state.legal[word] & (wanted & ALL_BITS))
        wanted = ALL_BITS
    return -1


@compiled
def nth_legal(state: State, tables: Tables, n: int) -> int:
    """The legal action with `n` below it. Written without a branch that depends on the set."""
    found, seen, before = 0, 0, 0
    for word in range(tables.words):
        seen += count_bits(state.legal[word])
        found += 1 if seen <= n else 0
        before = seen if seen <= n else before
    return WORD_BITS * found + nth_bit(state.legal[found], n - before)


@compiled
def nth_bit(bits: int, n: int) -> int:
    """The index of the set bit with `n` below it, by halving."""
    index = 0
    for level in range(5):
        span = 16 >> level
        lower = count_bits((bits >> index) & ((1 << span) - 1))
        skip = 1 if lower <= n else 0
        index += skip * span
        n -= skip * lower
    return index


@compiled
def random_legal(state: State, tables: Tables, word: np.uint64) -> int:
    """The legal action that a random word picks, all being equally likely."""
    return nth_legal(state, tables, below(word, count_legal(state, tables)))


@compiled
def list_legal(state: State, tables: Tables, out: Array) -> int:
    """Write the legal actions in ascending order, and return how many there are."""
    count = 0
    for word in range(tables.words):
        bits = state.legal[word] & np.int64(ALL_BITS)
        while bits:
            out[count] = WORD_BITS * word + lowest_bit(bits)
            bits &= bits - 1
            count += 1
    return count


@compiled
def write_mask(state: State, mask: Array) -> None:
    """One byte an action."""
    whole = len(mask) >> 5
    for word in range(whole):
        spread_bits(mask, WORD_BITS * word, state.legal[word])
    for action in range(WORD_BITS * whole, len(mask)):
        mask[action] = is_legal(state, action)


@compiled
def nearest_legal(state: State, tables: Tables, square: int) -> int:
    """The legal action whose square is nearest to this one. Without one, the lowest legal action."""
    wanted, action = in_frame(tables, state.to_move, square), next_legal(state, tables, 0)
    if is_legal(state, wanted):
        return wanted
    best, least = action, 1 << 30
    while 0 <= action < tables.squares and least > 1:
        gap = squared_distance(tables, action, wanted)
        best, least = (action, gap) if gap < least else (best, least)
        action = next_legal(state, tables, action + 1)
    return best
