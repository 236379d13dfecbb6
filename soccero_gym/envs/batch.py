"""Many matches of an agent against an opponent: what is under the Gymnasium and Stable-Baselines3 environments."""

import functools
import warnings
import weakref
from collections.abc import Callable, Sequence
from typing import Any, Protocol

import numpy as np
from gymnasium import spaces

from soccero_gym.compiling import Array, Indices, Masks, bound
from soccero_gym.envs.arguments import Positions
from soccero_gym.envs.kernels import (
    CALLER,
    CARRY_ON,
    NO_CHOICE,
    RANDOM_MANAGER,
    REPORT,
    RESUME,
    advance,
    advance_by_tactics,
    begin_matches,
    write_agents_masks,
)
from soccero_gym.envs.matches import Matches
from soccero_gym.envs.observer import NamedObserver, one_by_one
from soccero_gym.envs.threads import CHUNK_ROWS, WorkerThreads
from soccero_gym.errors import IllegalActionError, InputError, whole_number
from soccero_gym.game import Game
from soccero_gym.managers import name_of
from soccero_gym.observations.kinds import NO_OBSERVATION, byte_rows, kind_number
from soccero_gym.seeds import stream_from
from soccero_gym.states import as_actions, checked_actions, take

LARGE_BYTES = 16_000_000  # smaller blocks are recycled by the C library
MOST_BLOCKS = 4
_REPORTED = ("illegal_action", "goals_for", "goals_against", "outcome", "opponent", "rules")  # keys of `info`


class Spectator(Protocol):
    """Sees every move in an environment's matches, the opponent's included."""

    matches: int  # it watches this many, from the first

    def see(self, match: int, before: Game | None, number: int, after: Game) -> None:
        """A move, or the start of a match if there is no `before`. The games are copies."""


class Recycler:
    """Hands out a block again once no array refers to it. Touching fresh pages would cost more than the step."""

    def __init__(self, shape: tuple[int, ...], dtype: Any) -> None:
        self._shape, self._dtype = shape, dtype
        self._lent: list[tuple[Array, weakref.ref[Array]]] = []

    def __call__(self) -> Array:
        free = [block for block, lease in self._lent if lease() is None]
        self._lent = [pair for pair in self._lent if pair[1]() is not None]
        block = free[0] if free else np.empty(self._shape, self._dtype)
        lease = np.frombuffer(block.data, self._dtype)  # NumPy makes this, and not the block, the base of every view
        self._lent = [*self._lent[1 - MOST_BLOCKS :], (block, weakref.ref(lease))]
        return lease.reshape(self._shape)

    def __reduce__(self) -> tuple[Any, ...]:
        return Recycler, (self._shape, self._dtype)


def array_maker(shape: tuple[int, ...], dtype: Any) -> Callable[[], Array]:
    """A function that gives an uninitialised array which shares memory with no live one."""
    is_large = np.prod(shape) * np.dtype(dtype).itemsize >= LARGE_BYTES
    return Recycler(shape, dtype) if is_large else functools.partial(np.empty, shape, dtype)


class Buffers:
    """What a compiled step fills, with a row a match."""

    __slots__ = ("masks", "observation_bytes", "observations")

    def __init__(self, observations: Array, masks: Array) -> None:
        self.observations = observations
        self.observation_bytes = byte_rows(observations)
        self.masks = masks

    def __reduce__(self) -> tuple[Any, ...]:
        return Buffers, (self.observations, self.masks)


class Batch(Matches):
    """Between calls, every match waits for the agent or has ended. Stepping one that has ended begins the next.

    `reports` then has a `Report` for each.
    """

    def __init__(self, size: int, threads: int = 1, max_episode_steps: int | None = None, **arguments: Any) -> None:
        """The other arguments are those of `Matches`."""
        self._spectators: list[Spectator] = []
        self.changes = 0  # of the settings, after which a `bound_step` is out of date
        super().__init__(size, **arguments)
        self.settings |= {"threads": threads, "max_episode_steps": max_episode_steps}
        self.reports = np.zeros(self.size, REPORT)
        self.ready = False  # until the first reset, and after an opponent or a reward function has failed
        self.warned = False
        self.is_limited = max_episode_steps not in (None, -1)  # Gymnasium's two ways to say that there is no limit
        if self.is_limited:
            self.setup["most_steps"] = whole_number("max_episode_steps", max_episode_steps, 1, 2**31 - 1)
        self._threads = WorkerThreads(threads, self.size) if whole_number("threads", threads, 1) > 1 else None
        self._resume = np.full(self.size, RESUME)
        observer = self.observer
        self.fills_buffers = False  # whether the compiled step writes the observations
        self.setup["observation"] = NO_OBSERVATION
        self._new_observations = array_maker((self.size, 4), np.uint8)  # which nothing writes
        if isinstance(observer, NamedObserver) and self.is_tactical == (observer.kind == "tactics"):
            self.fills_buffers = True
            self.setup["observation"] = kind_number(observer.kind)
            self._new_observations = array_maker((self.size, *observer.space.shape), observer.space.dtype)
        self.fills_all = self.fills_buffers and not self.settings["observe_rules"]
        self._new_masks = array_maker((self.size, self.actions), np.int8)

    def new_buffers(self, masks: Array | None = None) -> Buffers:
        """Arrays for a step's observations and masks. `masks` is used if it is given."""
        return Buffers(self._new_observations(), self._new_masks() if masks is None else masks)

    def _settings_changed(self) -> None:
        """While there are spectators, every opponent is asked move by move. It makes the same choices."""
        super()._settings_changed()
        self.changes += 1
        self.setup["is_watched"] = bool(self._spectators)
        self._asks = bool(self._spectators) or len(self.compiled) < len(self.opponents) - 1
        self.is_compiled = not self._asks and self.reward_function is None  # so a step runs none of a user's code

    def _reply_kernels(self) -> dict[int, tuple[Any, Any]]:
        """The random manager needs none, since it plays inside the step."""
        kernels = {} if self._spectators else super()._reply_kernels()
        return {number: each for number, each in kernels.items() if number != RANDOM_MANAGER}

    # Beginning

    def seed(self, rows: Indices, seeds: Sequence[int]) -> None:
        """From their next matches. Each gets its own stream, so its course does not depend on the others."""
        self.seats["next_stream"][rows] = np.array([stream_from(seed, "seat") for seed in seeds], np.uint64)
        self.seats["is_seeded"][rows] = True
        if len(rows) and rows[0] == 0:
            self.rng = np.random.default_rng(stream_from(seeds[0], "opponent"))

    def restart(self, rows: Indices, buffers: Buffers, positions: Positions | None = None) -> None:
        """Begin new matches, and play them up to the agent's first decision."""
        begin_matches(self.states, self.seats, self.starts, self.setup, rows)
        if positions is not None:
            self.place(rows, positions)
        self._play(rows, np.full(len(rows), CARRY_ON), buffers)

    def look(self, rows: Indices, buffers: Buffers) -> None:
        """Fill the buffers for matches that stay as they are."""
        self._advance(rows, np.full(len(rows), CARRY_ON), buffers)

    def detach(self) -> None:
        """Move the matches to new memory, so that a `Game` over the old stays as it is."""
        self.states = take(self.states, self.everyone)
        self.changes += 1

    # Stepping

    def checked(self, given: Any, rows: Indices, whose: str = "") -> Array:
        """The agent's actions, or an error before any is played. That of a match which has ended may be any number."""
        if self.is_tactical:
            return self._checked_tactics(as_actions(given, len(rows), whose), rows, whose)
        if self.is_limited and (ended := self.seats["ended"][rows]).any():
            actions = np.where(ended, 0, as_actions(given, len(rows), whose))
            checked_actions(actions[~ended], self.states, rows[~ended], self.actions, self.strict, whose)
            return actions
        actions = checked_actions(given, self.states, rows, self.actions, self.strict, whose)
        return np.maximum(actions, 0)  # lest one that is ignored be taken for CARRY_ON

    def _checked_tactics(self, tactics: Array, rows: Indices, whose: str) -> Array:
        if not (outside := tactics.view(np.uint64) >= self.actions).any():
            return tactics
        if (wrong := outside & ~self.seats["ended"][rows]).any():
            action, row = tactics[wrong][0], rows[wrong][0]
            raise IllegalActionError(f"{whose}action {action} in match {row} is not from 0 to {self.actions - 1}")
        return np.where(outside, 0, tactics)

    def step(self, rows: Indices, actions: Array, buffers: Buffers) -> None:
        """Play checked actions in those matches, and the opponent's replies."""
        if self.reward_function is None:
            self._play(rows, actions, buffers)
            return
        paid = rows[~self.seats["ended"][rows]]
        before = take(self.states, paid)
        self._play(rows, actions, buffers)
        if len(paid):
            self.ready = False
            self.reports["reward"][paid] = self.own_rewards(before, paid, self.sides[paid])
            self.ready = True

    def step_texts(self, texts: Sequence[Any], buffers: Buffers) -> list[str]:
        """`step` every match by an answer in the notation, which may be several actions, or else by one action.

        An answer that cannot be played is an illegal action. Returns what was wrong with each, or "".
        """
        from soccero_gym.text import parse

        if self.is_tactical or not isinstance(self.observation_space, spaces.Text) or len(texts) != self.size:
            raise IllegalActionError('actions may be text only with observation="text", one answer in moves a match')
        plans, errors = [], [""] * self.size
        for row, (text, game) in enumerate(zip(texts, self.games(self.everyone), strict=True)):
            try:
                is_ignored = self.seats["ended"][row] or game.over
                plans.append(
                    [0] if is_ignored else parse(game, text, one_answer=True) if isinstance(text, str) else [text]
                )
            except InputError as error:
                if self.strict:
                    raise IllegalActionError(str(error)) from None
                plans.append([int(game.action_mask().argmin())])
                errors[row] = str(error)
        rows, rewards = self.everyone, np.zeros(self.size)
        while len(rows):
            self.step(rows, self.checked([plans[row].pop(0) for row in rows], rows), buffers)
            rewards[rows] += self.reports["reward"][rows]
            masks, has_ended = buffers.masks, self.seats["ended"]
            rows = rows[[bool(plans[row]) and masks[row, plans[row][0]] == 1 and not has_ended[row] for row in rows]]
        self.reports["reward"] = rewards
        return errors

    def _play(self, rows: Indices, actions: Array, buffers: Buffers) -> None:
        self.ready = False
        if (self._advance_watched if self._spectators else self._advance)(rows, actions, buffers):
            self._finish(rows, buffers)
        self.ready = True

    def _finish(self, rows: Indices, buffers: Buffers) -> None:
        """Let the opponents play in those of the matches that wait for them."""
        waiting = True
        while waiting:
            if self._asks:
                rows = rows[self.reports["waiting"][rows]]
            actions = self._asked(rows) if self._asks else self._resume[: len(rows)]
            self.let_compiled_reply(rows)
            waiting = (self._advance_watched if self._spectators else self._advance)(rows, actions, buffers)

    def _asked(self, rows: Indices) -> Array:
        """An action for each waiting match. Each opponent that is not compiled is asked once for all of its own."""
        if len(self.opponents) == 2 and not self._spectators:  # the random manager never waits
            return self.replies(max(self.opponents), rows)
        numbers = self.seats["manager"][rows]
        actions = self._resume[: len(rows)].copy()
        if self.is_tactical and self._spectators:
            is_agents = self.states["to_move"][rows] == self.seats["side"][rows]
            numbers[is_agents], actions[is_agents] = CALLER, NO_CHOICE
        distinct = set(numbers.tolist())
        for number in sorted(distinct - self.compiled.keys() - {CALLER}):
            own = numbers == number if len(distinct) > 1 else slice(None)
            actions[own] = self.replies(number, rows[own])
        return actions

    def _advance(self, rows: Indices, actions: Array, buffers: Buffers) -> bool:
        """Returns whether any of those matches waits for its opponent."""
        kernel = advance_by_tactics if self.is_tactical else advance
        if self._threads is None or self._threads.workers == 1 or len(rows) <= CHUNK_ROWS:
            return bool(kernel(rows, actions, *self._arrays(buffers)))
        self._threads.share(kernel, rows, actions, *self._arrays(buffers))
        return (self._asks or bool(self.compiled)) and bool(self.reports["waiting"][rows].any())

    def _arrays(self, buffers: Buffers) -> tuple[Array, ...]:
        filled = (buffers.observation_bytes, buffers.masks, self.states, self.seats, self.reports)
        return (*filled, self.starts, self.tables, self.setup)

    def bound_step(self, actions: Array, buffers: Buffers) -> Callable[[], Any]:
        """A quicker `step` of every match, with what `actions` holds. Good while `is_compiled`, until `changes`."""
        kernel, arrays = advance_by_tactics if self.is_tactical else advance, self._arrays(buffers)
        first = bound(kernel, self.everyone, actions, *arrays)
        if not self.compiled:
            return first
        resume = bound(kernel, self.everyone, self._resume, *arrays)
        shared = (self.everyone, self.states, self.seats, self.tables, self.setup)
        replies = [bound(reply, *shared, number, settings) for number, (reply, settings) in self.compiled.items()]

        def step() -> None:
            waiting = first()
            while waiting:
                for reply in replies:
                    reply()
                waiting = resume()

        return step

    # Spectators

    def watch(self, spectator: Spectator) -> None:
        """Show it every move from now on."""
        if spectator not in self._spectators:
            self._spectators.append(spectator)
            self._settings_changed()

    def unwatch(self, spectator: Spectator) -> None:
        """Stop telling that spectator of the moves."""
        self._spectators = [each for each in self._spectators if each is not spectator]
        self._settings_changed()

    def _advance_watched(self, rows: Indices, actions: Array, buffers: Buffers) -> bool:
        is_watched = rows < max(spectator.matches for spectator in self._spectators)
        watched, given = rows[is_watched], actions[is_watched]
        begins = self.seats["ended"][watched] | (given == CARRY_ON)
        befores = self.games(watched)
        waiting = self._advance(rows, actions, buffers)
        for match, is_new, action, before, after in zip(
            watched.tolist(), begins, given.tolist(), befores, self.games(watched), strict=True
        ):
            if is_new:
                self._show(match, None, action, after)
            elif not before.over:  # or else it ended before the agent's first decision, which was ignored
                *earlier, last = self.seats["play"][match, : self.seats["played"][match]].tolist() or [action]
                for action in earlier:  # of a tactic
                    between = before.clone()
                    between.step(action)
                    self._show(match, before, action, between)
                    before = between.clone()
                self._show(match, before, last, after)
        return waiting

    def _show(self, match: int, before: Game | None, action: int, after: Game) -> None:
        for spectator in self._spectators:
            if match < spectator.matches:
                spectator.see(match, before, action, after)

    def names(self, match: int) -> list[str]:
        """Of home and away."""
        seat = self.seats[match]
        opponent = self.opponents[int(seat["manager"])].seated[self.rule_sets[seat["tables"]]]
        return ["agent", name_of(opponent.manager)][:: -1 if seat["side"] else 1]

    # What the agent is told

    @property
    def sides(self) -> Array:
        """The agent's side in each match: 0 for home and 1 for away."""
        return self.seats["side"].astype(np.int64)

    def action_masks(self) -> Masks:
        """The agent's legal actions, in a new array of shape `(size, actions)`."""
        if self.is_tactical:
            return np.ones((self.size, self.actions), bool)
        masks = np.empty((self.size, self.actions), np.int8)
        write_agents_masks(self.states, self.seats, self.tables, masks)
        return masks.view(bool)

    def observations(self, buffers: Buffers) -> Any:
        """Of every match, once a step has filled the buffers."""
        if self.fills_all:
            return buffers.observations
        if isinstance(self.observer, NamedObserver) and self.fills_buffers:
            return self.observer.complete(buffers.observations, self.seats["tables"])
        observations = self.observe(self.everyone, self.sides)
        return tuple(observations) if isinstance(self.observation_space, spaces.Text) else observations

    def observation_of_each(self, rows: Indices, buffers: Buffers) -> list[Any]:
        """Copies, as a single environment would give them."""
        if self.fills_buffers:
            observations = buffers.observations
            if isinstance(self.observer, NamedObserver) and self.observer.appends:
                return list(self.observer.complete(observations[rows], self.seats["tables"][rows]))
            return [observations[row].copy() for row in rows.tolist()]
        return one_by_one(self.observe(rows, self.sides[rows]), len(rows))

    def info(self, report: tuple[Any, ...], mask: Array | None) -> dict[str, Any]:
        """A single environment's, from an item of `reports`."""
        _, goals_for, goals_against, outcome, opponent, rules, illegal, _, _, _ = report
        return {
            "action_mask": mask,
            "illegal_action": illegal,
            "score": (goals_for, goals_against),
            "goals_for": goals_for,
            "goals_against": goals_against,
            "outcome": outcome,
            "opponent": opponent,
            "rules": rules,
        }

    def info_arrays(self) -> dict[str, Array]:
        """The keys of `info` but for the mask, each as a new array with a row a match."""
        arrays = {key: self.reports[key].copy() for key in _REPORTED}
        arrays["score"] = score = np.empty((self.size, 2), np.int64)
        score[:, 0] = arrays["goals_for"]
        score[:, 1] = arrays["goals_against"]
        return arrays

    def warn_of_illegal_action(self) -> None:
        """Say that one was punished, and note in `warned` that this has been said."""
        self.warned = True
        message = "An illegal action was punished as a foul. Choose from info['action_mask'] or action_masks()."
        warnings.warn(message, stacklevel=3)

    def close(self) -> None:
        """End the threads, and any program that was started as an opponent."""
        if self._threads is not None:
            self._threads.close()
        super().close()
