"""How often a manager succeeds in a scenario, and the exact rate of perfect play.

That takes the best action at each decision, averaged over every roll.
"""

import functools
from collections.abc import Iterable
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from soccero_agents.managers.trained import PlayoutManager
from soccero_gym import Game, Games, InputError, Rules
from soccero_gym.academy import Scenario
from soccero_gym.academy.envs import ScenarioBatch
from soccero_gym.compiling import Array
from soccero_gym.errors import whole_number
from soccero_gym.files import AnyPath
from soccero_gym.managers import ManagerSpec, Seated, close, play
from soccero_gym.outcomes import position_key
from soccero_gym.rewards import SUCCESS, UNDECIDED, judge
from soccero_gym.seeds import stream_from
from soccero_gym.toolkit import AWAY, HOME, NOBODY

MAX_EPISODES = 100_000_000
AT_ONCE = 2048
MAX_POSITIONS = 20_000
MAX_DEPTH = 100  # decisions in a row
MAX_DICE = 15  # in one move. Only a shoot-out has more, and floats could not hold its odds exactly.


def count_successes(manager: Any, scenario: Scenario | AnyPath, episodes: int, seed: int = 0) -> int:
    """How many of those episodes the manager, in any form, succeeds in.

    Episode `i` has the dice of the scenario's environment after `reset(seed=seed + i)`.
    """
    episodes, seed = whole_number("episodes", episodes, 1, MAX_EPISODES), whole_number("seed", seed, 0)
    scenario = Scenario.load(scenario)
    spec = ManagerSpec.of(manager, scenario.rules)
    loaded: Any = refuse_match_search(spec).load()
    try:
        playing = loaded.for_scenario(scenario) if hasattr(loaded, "for_scenario") else loaded
        batch, rng = ScenarioBatch(min(episodes, AT_ONCE), scenario=scenario), np.random.default_rng(seed)
        seeds = range(seed, seed + episodes)
        return sum(
            _successes(playing, batch, scenario.rules, seeds[at : at + batch.size], rng)
            for at in range(0, episodes, batch.size)
        )
    finally:
        if spec.form != "object":
            close(loaded)


def refuse_match_search(spec: ManagerSpec) -> ManagerSpec:
    """The spec, unless it is of a manager that would search for the wrong end."""
    if spec.variant == "search" or (spec.form == "object" and isinstance(spec.target, PlayoutManager)):
        cause = "+search plays for the match, not for the end of a scenario"
        raise InputError(f"{spec.name}: {cause}; use SearchManager or the plain manager")
    return spec


def _successes(manager: Any, batch: ScenarioBatch, rules: Rules, seeds: range, rng: np.random.Generator) -> int:
    rows, buffers, playing = np.arange(len(seeds)), batch.new_buffers(), np.arange(batch.size) < len(seeds)
    batch.seed(rows, seeds)
    batch.restart(rows, buffers)

    def step(actions: Array, rows: Array) -> None:
        if (late := actions == Games.SANDGLASS).any():  # no answer is punished as an illegal one is
            actions = np.where(late, buffers.masks[rows].argmin(axis=1), actions)
        batch.step(rows, batch.checked(actions, rows, "the manager's "), buffers)

    games, seated = Games.wrap(rules, batch.states), [Seated(manager, batch.size)]
    seats = np.zeros((batch.size, 2), np.int64)  # the batch plays the opponent, so it is always the manager's move
    streams = np.array([stream_from(seeds.start + row, "agent") for row in range(batch.size)], np.uint64)
    for rows, _ in play(games, seated, seats, streams=streams, rng=rng, playing=playing, step=step):
        playing[rows] = ~batch.reports["terminated"][rows]
    return int(np.count_nonzero(batch.info_arrays()["is_success"][: len(seeds)]))


class UnsolvedError(InputError):
    """The scenario is too large to solve, or its optimum depends on what the opponent chooses."""


class _Solution(NamedTuple):
    value: Fraction
    action: int  # one that reaches it


class Solver:
    """Solves on demand, and remembers. It is also a manager, which plays perfectly."""

    name = "optimum"
    observation = "game"

    def __init__(self, scenario: Scenario) -> None:
        self._scenario = scenario
        self._ending = scenario.end.record()[0]
        self._solved: dict[bytes, _Solution] = {}
        self._seen = 0

    @functools.cached_property
    def optimum(self) -> Fraction:
        """Raises `UnsolvedError` if it cannot be found exactly."""
        return self._solve(self._scenario.game(seed=0), 0).value

    def act(self, observations: Iterable[Game], masks: Array, rng: np.random.Generator) -> list[int]:
        return [self._solve(game, 0).action for game in observations]

    def _solve(self, game: Game, depth: int) -> _Solution:
        key = position_key(game.record)
        if key not in self._solved:
            lost = _Solution(Fraction(0), game.legal_actions()[0])
            self._solved[key] = lost if self._is_hopeless(game) else self._search(game, depth)
        return self._solved[key]

    def _is_hopeless(self, game: Game) -> bool:
        """In the last turn, a side that has the ball and starts to run can neither play it nor be fouled."""
        if self._scenario.end.success != "goal" or game.phase not in ("select", "run"):
            return False
        memory = game.memory()
        running = (game.phase == "run" or memory["spent"]) and memory["turn_side"] == memory["last_side"] == HOME
        return bool(running and game.position()["turn"] >= game.rules.turns_per_half - 1)

    def _search(self, game: Game, depth: int) -> _Solution:
        self._seen += 1
        if self._seen > MAX_POSITIONS or depth > MAX_DEPTH:
            raise self._unsolved(f"it has more than {MAX_POSITIONS:,} positions or {MAX_DEPTH} decisions in a row")
        actions = game.legal_actions()
        if game.to_move == AWAY and len(actions) > 1:
            raise self._unsolved("the opponent has choices to make")
        best = _Solution(Fraction(0), actions[0])
        for action in actions:
            if (value := self._worth(game, action, depth)) > best.value:
                best = _Solution(value, action)
            if value == 1:
                break
        return best

    def _worth(self, game: Game, action: int, depth: int) -> Fraction:
        worth = Fraction(0)
        for probability, child in game.outcomes(action):
            if len(child.last_dice) > MAX_DICE:
                raise self._unsolved(f"one move can roll more than {MAX_DICE} dice")
            verdict = self._verdict(game, child)
            value = self._solve(child, depth + 1).value if verdict == UNDECIDED else int(verdict == SUCCESS)
            worth += Fraction(round(probability * 6**MAX_DICE), 6**MAX_DICE) * value
        return worth

    def _verdict(self, game: Game, child: Game) -> int:
        if "turn_end" not in child.last_events:
            return UNDECIDED
        scorer = next((side for side in (HOME, AWAY) if child.score[side] > game.score[side]), NOBODY)
        return judge(child.record, self._ending, scorer, 0 if scorer == NOBODY else game.memory()["headers"])

    def _unsolved(self, reason: str) -> UnsolvedError:
        return UnsolvedError(f"{self._scenario.name} cannot be solved exactly: {reason}")
