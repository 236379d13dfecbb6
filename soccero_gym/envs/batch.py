"""Many matches of an agent against an opponent: what is under the Gymnasium and Stable-Baselines3 environments."""

import warnings
from collections.abc import Callable, Sequence
from typing import Any, ClassVar

import numpy as np

from soccero_gym.compiling import Array, bound
from soccero_gym.envs.matches import Matches
from soccero_gym.envs.observer import NamedObserver, one_by_one
from soccero_gym.envs.positions import Positions
from soccero_gym.envs.recycling import array_maker
from soccero_gym.envs.stepping import CARRY_ON, REPORT, advance, begin_matches
from soccero_gym.envs.threads import CHUNK_ROWS, WorkerThreads
from soccero_gym.envs.watching import Spectator, show_moves
from soccero_gym.errors import whole_number
from soccero_gym.managers import Manager, ask
from soccero_gym.managers.kinds import name_of
from soccero_gym.observations.kinds import byte_rows
from soccero_gym.seeds import stream_from
from soccero_gym.states import as_actions, checked_actions, take

_REPORTED = ("illegal_action", "goals_for", "goals_against", "outcome", "opponent", "rules")  # keys of `info`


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

    ARGUMENT = "argument"
    ARGUMENTS: ClassVar[tuple[str, ...]] = (
        *("rules", "opponent", "side", "observation", "observation_space", "observe_rules", "reward"),
        "illegal_action",
    )

    def __init__(self, size: int, threads: int = 1, max_episode_steps: int | None = None, **arguments: Any) -> None:
        self._spectators: list[Spectator] = []
        super().__init__(size, **arguments)
        self.settings |= {"threads": threads, "max_episode_steps": max_episode_steps}
        self.reports = np.zeros(self.size, REPORT)
        self.ready = False  # until the first reset, and after an opponent or a reward function has failed
        self.warned = False
        self.is_limited = max_episode_steps not in (None, -1)  # Gymnasium's two ways to say that there is no limit
        if self.is_limited:
            self.setup["most_steps"] = whole_number("max_episode_steps", max_episode_steps, 1, 2**31 - 1)
        self._threads = WorkerThreads(whole_number("threads", threads, 1), self.size)
        if isinstance(self.observer, NamedObserver):
            self._new_observations = array_maker((self.size, *self.observer.space.shape), self.observer.space.dtype)
        else:
            self._new_observations = array_maker((self.size, 1), np.uint8)  # which nothing writes
        self._new_masks = array_maker((self.size, self.actions), np.int8)

    def new_buffers(self) -> Buffers:
        return Buffers(self._new_observations(), self._new_masks())

    def set_opponent(self, opponent: Any) -> None:
        super().set_opponent(opponent)
        self._choose_how_to_step()

    def _choose_how_to_step(self) -> None:
        """While there are spectators, the random manager is asked like any other. It makes the same choices."""
        self.setup["plays_random"] = not self._spectators
        # Whether one compiled call is a whole step: the random manager is the only one, and nothing else needs Python.
        self.is_compiled = len(self.managers) == 1 and not self._spectators and self.reward_function is None

    # Beginning

    def seed(self, rows: Array, seeds: Sequence[int]) -> None:
        """From their next matches. Each gets its own stream, so its course does not depend on the others."""
        self.seats["next_stream"][rows] = np.array([stream_from(seed, "seat") for seed in seeds], np.uint64)
        self.seats["is_seeded"][rows] = True
        if len(rows) and rows[0] == 0:
            self.rng = np.random.default_rng(stream_from(seeds[0], "opponent"))

    def restart(self, rows: Array, buffers: Buffers, positions: Positions | None = None) -> None:
        """Begin new matches, and play them up to the agent's first decision."""
        begin_matches(self.states, self.seats, self.rule_sets.kick_offs, self.setup, rows)
        if positions is not None:
            self.place(rows, positions)
            self.forgo_earlier_goals(rows, self.seats["side"][rows])
        self._play(rows, np.full(len(rows), CARRY_ON), buffers)

    def look(self, rows: Array, buffers: Buffers) -> None:
        """Fill the buffers for matches that stay as they are."""
        self._advance(rows, np.full(len(rows), CARRY_ON), buffers)

    def detach(self) -> None:
        """Move the matches to new memory, so that a `Game` over the old stays as it is."""
        self.states = take(self.states, self.everyone)

    # Stepping

    def checked(self, given: Any, rows: Array, whose: str = "") -> Array:
        """The agent's actions, or an error before any is played. That of a match which has ended may be any number."""
        if self.is_limited and (ended := self.seats["ended"][rows]).any():
            actions = np.where(ended, 0, as_actions(given, len(rows), whose))
            checked_actions(actions[~ended], self.states, rows[~ended], self.actions, self.strict, whose)
            return actions
        actions = checked_actions(given, self.states, rows, self.actions, self.strict, whose)
        return np.maximum(actions, 0)  # lest one that is ignored be taken for CARRY_ON

    def step(self, rows: Array, actions: Array, buffers: Buffers) -> None:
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

    def step_by(
        self, manager: Manager, rows: Array, counters: Array, rng: np.random.Generator, buffers: Buffers
    ) -> Array:
        """`step`, under one rule set, with a manager in the agent's seat. Returns its actions.

        The dice of the copies that it is shown come from `counters`, which has one a match.
        """
        (rules,) = self.rule_sets.all
        actions = self.checked(ask(manager, rules, self.states, counters, rows, rng), rows, "the manager's ")
        self.step(rows, actions, buffers)
        return actions

    def _play(self, rows: Array, actions: Array, buffers: Buffers) -> None:
        if self.is_compiled:
            self._advance(rows, actions, buffers)
        else:
            self.ready = False
            self._advance_watched(rows, actions, buffers)
            while len(rows := rows[self.reports["waiting"][rows]]):
                self._advance_watched(rows, self.opponents_actions(rows), buffers)
        self.ready = True

    def _advance(self, rows: Array, actions: Array, buffers: Buffers) -> None:
        is_shared = self._threads.workers > 1 and len(rows) > CHUNK_ROWS
        (self._threads.advance if is_shared else advance)(rows, actions, *self._arrays(buffers))

    def _arrays(self, buffers: Buffers) -> tuple[Array, ...]:
        filled = (buffers.observation_bytes, buffers.masks, self.states, self.seats, self.reports)
        return (*filled, self.rule_sets.kick_offs, self.rule_sets.tables, self.setup)

    def bound_step(self, actions: Array, buffers: Buffers) -> Callable[[], None]:
        """A quicker `step` of every match, with what `actions` then holds. Good while `is_compiled`, until `detach`."""
        return bound(advance, self.everyone, actions, *self._arrays(buffers))

    # Spectators

    def watch(self, spectator: Spectator) -> None:
        """Show it every move from now on."""
        if spectator not in self._spectators:
            self._spectators.append(spectator)
            self._choose_how_to_step()

    def unwatch(self, spectator: Spectator) -> None:
        self._spectators = [each for each in self._spectators if each is not spectator]
        self._choose_how_to_step()

    def _advance_watched(self, rows: Array, actions: Array, buffers: Buffers) -> None:
        if not self._spectators:
            self._advance(rows, actions, buffers)
            return
        is_watched = rows < max(spectator.matches for spectator in self._spectators)
        watched = rows[is_watched]
        begins = self.seats["ended"][watched] | (actions[is_watched] == CARRY_ON)
        befores = [None if is_new else game for is_new, game in zip(begins, self.games(watched), strict=True)]
        self._advance(rows, actions, buffers)
        show_moves(self._spectators, watched, befores, actions[is_watched], self.games(watched))

    def names(self, match: int) -> list[str]:
        """Of home and away."""
        seat = self.seats[match]
        names = ["agent", name_of(self.managers[int(seat["manager"])][seat["rules"]])]
        return names[::-1] if seat["side"] else names

    # What the agent is told

    @property
    def sides(self) -> Array:
        return self.seats["side"].astype(np.int64)

    def observations(self, buffers: Buffers) -> Any:
        """Of every match, once a step has filled the buffers."""
        if not isinstance(self.observer, NamedObserver):
            return self.observe(self.everyone, self.sides)
        if not self.observer.is_compiled:
            self.observer.write_settings(buffers.observations, self.seats["rules"])
        return buffers.observations

    def observation_of_each(self, rows: Array, buffers: Buffers) -> list[Any]:
        """Copies, as a single environment would give them."""
        if self.observer.is_compiled:
            return [buffers.observations[row].copy() for row in rows.tolist()]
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

    def report_words(self) -> Array:
        """A copy of each report, less the reward that it begins with, in the form that is quickest to compare."""
        return self.reports.view(np.uint64).reshape(self.size, -1)[:, 1:].copy()

    def warn_of_illegal_action(self) -> None:
        self.warned = True
        message = "An illegal action was punished as a foul. Choose from info['action_mask'] or action_masks()."
        warnings.warn(message, stacklevel=3)

    def close(self) -> None:
        self._threads.close()
