"""The exact results of a move, found by feeding the engine every sequence of faces that it asks for.

One tackle can lead to a review, a charted penalty and a shoot-out, whose sequences would multiply.
So a move is first tried without the last two. One sequence then stands for all that ended alike,
and the move is tried again from those faces on, with the chart, and then with the shoot-out.
"""

import functools
import itertools
from typing import Any, NamedTuple

import numpy as np

from soccero_gym.compiling import Array, compiled, kernel
from soccero_gym.engine.dice import STREAM_STEP, scramble
from soccero_gym.engine.infringements import SANDGLASS
from soccero_gym.engine.moves import move
from soccero_gym.engine.names import AWAY, HOME, MAX_FACES, OVER
from soccero_gym.engine.penalties import MOST_KICKS, is_shootout_decided, penalty_scores
from soccero_gym.engine.state import STATE, State
from soccero_gym.engine.tables import Tables
from soccero_gym.errors import InputError
from soccero_gym.rules import Rules
from soccero_gym.rules.compile import tables_of

MAX_CHILDREN = 4_000_000  # about a kilobyte each

_STATE_WORDS = STATE.itemsize // 8
_POSITION_WORDS = STATE.fields["stream"][1] // 8  # type: ignore[index]  # what the rules remember comes first


class Outcomes(NamedTuple):
    """In the order of their parents. A child's last move shows one of the rolls that lead to it."""

    children: Array  # `State` records
    parents: Array  # the row of each one's parent
    probabilities: Array


class _Rolls(NamedTuple):
    """Moves whose first dice have fallen."""

    parents: Array
    probabilities: Array
    faces: Array  # by roll and die
    fallen: Array  # how many of the faces count


def outcomes_of(rules: Rules, states: Array, actions: Array) -> Outcomes:
    """Each distinct position that each match's action can lead to, once. `states` is left as it is.

    A finished match is its own only child. As in the engine, an illegal action is punished, and
    SANDGLASS lets the time run out.
    """
    actions = _checked(rules, states, actions)
    count = len(states)
    rolls = _Rolls(np.arange(count), np.ones(count), np.zeros((count, MAX_FACES), np.int8), np.zeros(count, np.int64))
    outcomes = _complete(rolls, states, actions, _tables_without(rules, "penalty_chart", "shootout"))
    if rules.penalty_chart:
        outcomes = _complete(_rolls_of(outcomes), states, actions, _tables_without(rules, "shootout"))
    if rules.shootout and (level := _have_ended_level(outcomes, states)).any():
        outcomes = _complete(_with_shootouts(_rolls_of(outcomes), level), states, actions, tables_of(rules))
    _give_fresh_dice(outcomes.children, outcomes.parents, actions)
    return outcomes


def as_words(states: Array) -> Array:
    """A view with a row of 64-bit words a match."""
    return states.view(np.uint64).reshape(len(states), _STATE_WORDS)


def position_key(state: Any) -> bytes:
    """Equal for two `State` records that will play on alike, whatever their dice and their last moves."""
    return bytes(state.tobytes()[: 8 * _POSITION_WORDS])


@compiled
def same_position(words: Array, one: int, other: int) -> bool:
    """Whether two results of one move, as rows of `as_words`, differ in nothing that the rules remember."""
    word = 0
    while word < _POSITION_WORDS and words[one, word] == words[other, word]:
        word += 1
    return word == _POSITION_WORDS


def _checked(rules: Rules, states: Array, actions: Any) -> Array:
    actions = np.asarray(actions)
    if actions.shape != states.shape or (actions.size and actions.dtype.kind not in "iu"):
        raise InputError(f"actions must be {len(states)} whole numbers, not {actions.dtype} of shape {actions.shape}")
    playing = states["phase"] != OVER
    if (playing & ((actions < SANDGLASS) | (actions >= rules.board.actions))).any():
        raise InputError(f"an action is a whole number from 0 to {rules.board.actions - 1}")
    return np.where(playing, actions, 0).astype(np.int64)


@functools.lru_cache(maxsize=256)
def _tables_without(rules: Rules, *switches: str) -> Any:
    return tables_of(rules.replace(**dict.fromkeys(switches, False)))


def _rolls_of(outcomes: Outcomes) -> _Rolls:
    children = outcomes.children
    return _Rolls(outcomes.parents, outcomes.probabilities, children["faces"].copy(), children["rolled"].astype(int))


# Trying every face


def _complete(rolls: _Rolls, states: Array, actions: Array, tables: Any) -> Outcomes:
    """The results of every way that the rolls can go on."""
    states = np.ascontiguousarray(states)
    rolls.faces[np.arange(MAX_FACES) >= rolls.fallen[:, None]] = 1
    found = _room_for(min(4 * len(rolls.parents) + 64, MAX_CHILDREN))
    done, count = 0, 0
    while True:
        done, count = _try_faces(states, tables, actions, *rolls, done, *found, as_words(found.children), count)
        if done == len(rolls.parents):
            return Outcomes(*(array[:count] for array in found))
        found = _enlarged(found)


def _room_for(count: int) -> Outcomes:
    return Outcomes(np.zeros(count, STATE), np.zeros(count, np.int64), np.zeros(count))


def _enlarged(full: Outcomes) -> Outcomes:
    count = len(full.parents)
    if count >= MAX_CHILDREN:
        raise InputError(f"these moves have more than {MAX_CHILDREN:,} outcomes: ask for fewer matches at a time")
    larger = _room_for(min(4 * count, MAX_CHILDREN))
    as_words(larger.children)[:count] = as_words(full.children)
    larger.parents[:count] = full.parents
    larger.probabilities[:count] = full.probabilities
    return larger


@compiled
def _play(child: State, tables: Tables, action: int, faces: Array) -> int:
    """The move with these faces, and how many of them it read."""
    if child.phase == OVER:
        return 0
    for die in range(MAX_FACES):
        child.faces[die] = faces[die]
    child.given = MAX_FACES
    move(child, tables, action)
    for die in range(child.rolled, MAX_FACES):
        child.faces[die] = 0
    return child.rolled


@compiled
def _next_faces(faces: Array, fallen: int, rolled: int) -> bool:
    """Count on like an odometer, whose last wheel is the last die read. False once it has gone round."""
    for die in range(rolled - 1, fallen - 1, -1):
        if faces[die] < 6:
            faces[die] += 1
            return True
        faces[die] = 1
    return False


@compiled
def _first_alike(words: Array, parents: Array, child: int) -> int:
    """The earlier child of the same parent that has its position, or else itself."""
    sibling = child - 1
    while sibling >= 0 and parents[sibling] == parents[child]:
        if same_position(words, sibling, child):
            return sibling
        sibling -= 1
    return child


@kernel
def _try_faces(
    states: Array,
    tables: Tables,
    actions: Array,
    rows: Array,
    chances: Array,
    faces: Array,
    fallen: Array,
    done: int,
    children: Array,
    parents: Array,
    probabilities: Array,
    words: Array,
    count: int,
) -> tuple[int, int]:
    """Go on from `done` rolls and `count` children, until the rolls or the room run out. Returns the two."""
    while done < len(rows) and count < len(children):
        parent = rows[done]
        children[count] = states[parent]
        parents[count] = parent
        rolled = _play(children[count], tables, actions[parent], faces[done])
        child = _first_alike(words, parents, count)
        probabilities[child] += chances[done] / 6.0 ** max(0, rolled - fallen[done])
        count += 1 if child == count else 0
        done += 0 if _next_faces(faces[done], fallen[done], rolled) else 1
    return done, count


@kernel
def _give_fresh_dice(children: Array, parents: Array, actions: Array) -> None:
    """From the parent's stream, so that they repeat from a seed, by a sum that cannot be worked back to it."""
    sibling = 0
    for child in range(len(children)):
        sibling = sibling + 1 if child > 0 and parents[child] == parents[child - 1] else 0
        counter = children[child].stream ^ scramble(np.uint64((actions[parents[child]] + 2 << 32) + sibling))
        children[child].stream = scramble(counter) + scramble(counter + STREAM_STEP)


# The shoot-out, whose 120 dice cannot be tried one by one


def _have_ended_level(outcomes: Outcomes, states: Array) -> Array:
    score = outcomes.children["score"]
    just_ended = (outcomes.children["phase"] == OVER) & (states["phase"][outcomes.parents] != OVER)
    return just_ended & (score[:, HOME] == score[:, AWAY])


def _with_shootouts(rolls: _Rolls, level: Array) -> _Rolls:
    """Each roll that leaves its match level goes on once for each score that a shoot-out can end on."""
    endings = _shootout_endings()
    copies = np.where(level, len(endings), 1)
    longer = _Rolls(*(array.repeat(copies, axis=0) for array in rolls))
    firsts = (np.cumsum(copies) - copies)[level]
    for number, (probability, faces) in enumerate(endings):
        rows = firsts + number
        longer.faces[rows[:, None], longer.fallen[rows, None] + np.arange(len(faces))] = faces
        longer.fallen[rows] += len(faces)
        longer.probabilities[rows] *= probability
    return longer


_Ways = dict[tuple[int, ...], tuple[float, tuple[int, ...]]]  # by score: its probability, and some faces that give it


def _add_way(ways: _Ways, score: tuple[int, ...], probability: float, faces: tuple[int, ...]) -> None:
    so_far, first_faces = ways.get(score, (0.0, faces))
    ways[score] = (so_far + probability, first_faces)


@functools.cache
def _shootout_endings() -> list[tuple[float, tuple[int, ...]]]:
    """Follows the scores kick by kick, asking the engine which dice score and when it is over."""
    kick_results: _Ways = {}
    for pair in itertools.product(range(1, 7), repeat=2):
        _add_way(kick_results, (int(penalty_scores(sum(pair))),), 1 / 36, pair)
    state = np.zeros(1, STATE)[0]
    ended: _Ways = {}
    going: _Ways = {(0, 0): (1.0, ())}
    for kick in range(2 * MOST_KICKS):
        before, going = going, {}
        for (score, (probability, faces)), ((goal,), (chance, pair)) in itertools.product(
            before.items(), kick_results.items()
        ):
            state["shootout"] = score
            state["shootout"][kick % 2] += goal
            is_over = is_shootout_decided(state, kick + 1) or kick + 1 == 2 * MOST_KICKS
            _add_way(ended if is_over else going, tuple(state["shootout"].tolist()), probability * chance, faces + pair)
    return list(ended.values())
