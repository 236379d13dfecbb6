"""Does a deliberate illegal action, or letting the sandglass run out, ever pay?

Positions come from `medium`'s games, with some random moves for variety. In each, an offence is
tried, and `medium` plays on for a few turns. The most promising cases are then measured again on fresh
dice, against the best legal turn found, so that picking the best of many does not flatter them.
"""

import itertools
from typing import Any, NamedTuple

import numpy as np

from soccero_agents.arena.ratings import ERROR_RATE, goals_interval
from soccero_agents.core import END, Policy, rollout
from soccero_gym import Game, Games, Rules, load_manager
from soccero_gym.compiling import Array
from soccero_gym.files import AnyPath
from soccero_gym.managers import RandomManager
from soccero_gym.toolkit import DONE, KICK

__all__ = ["Finding", "study_offences"]

OFFENCES = {"hand ball": "hand_ball", "carrying": "carrying", "position": "position", "sandglass": "timeout"}  # events
TURNS_PLAYED_ON = 10
MOST_TURNS = 500  # of a match that positions are taken from
FINALISTS = 5


class Finding(NamedTuple):
    """Gains are in goals over the following turns."""

    offence: str
    positions: int
    mean_gain: float  # over medium's own move
    best_gain: float  # of the best finalist, over the best legal turn
    margin: float  # its 95% interval, widened for the number of finalists
    action: int  # -1 for the sandglass
    game: dict[str, object]  # where it was found, as `Game.state()`


class _Study:
    """A `start` is a `Games` with one position."""

    def __init__(self, rules: Rules, seed: int) -> None:
        self.rules = rules
        self.rng = np.random.default_rng(seed)
        self._medium: Any = load_manager("medium-v0", rules)
        hard: Any = load_manager("hard-v0", rules)
        self._hard: Policy = lambda games: hard.decide(Games(games).states)  # it tries its moves on them

    def usual(self, games: Games) -> Array:
        """What `medium` does. It only reads the games and draws no randomness, so it needs no copies."""
        actions: Array = self._medium.decide(games.states)
        return actions

    def idle(self, games: Games) -> Array:
        """Ends the turn as soon as the rules allow."""
        done = self.rules.board.squares + DONE
        return np.where(games.action_masks()[:, done], done, self.usual(games))

    def positions(self, matches: int) -> Games:
        """Every seventh of some matches, in random order."""
        found: list[Game] = []
        steps = itertools.count()

        def straying(games: Games) -> Array:
            at_random = RandomManager(self.rules).act(None, games.action_masks(), self.rng)
            return np.where(self.rng.random(len(games)) < 0.15, at_random, self.usual(games))

        def note(games: Games, rows: Array) -> None:
            if next(steps) % 7 == 0:
                found.extend(games[np.flatnonzero(~games.over)])

        kick_offs = Games.new(self.rules, matches, seed=int(self.rng.integers(2**32)))
        rollout(kick_offs, straying, turns=MOST_TURNS, watch=note)
        return Games(found)[self.rng.permutation(len(found))]

    def dealt(self, starts: Games) -> Games:
        """Copies that all have the same new dice to come."""
        games = Games(starts)
        games.deal(np.asarray(self.rng.integers(2**64, dtype=np.uint64)), 0)
        return games

    def gains(self, start: Games, lines: list[Any], trials: int, finish: Policy | None = None) -> Array:
        """The mover's change of lead, by action or plan, and trial. `finish` replaces `medium` in this turn."""
        ends = rollout(start[[0] * len(lines)], finish or self.usual, first=lines, trials=trials)
        ends = rollout(ends, self.usual, turns=TURNS_PLAYED_ON - 1)
        leads = (ends.score - start.score) @ [1, -1] * (1 - 2 * int(start.to_move[0]))
        return np.asarray(leads, float).reshape(len(lines), trials)

    def commit(self, start: Games, event: str) -> int | None:
        """An action that commits the offence here, if a few tries find one."""
        if event == "timeout":
            return Games.SANDGLASS
        board = self.rules.board
        squares = np.array([square for team in start[0].position()["players"] for square in team if square is not None])
        near = np.concatenate([squares, squares + 1, squares + board.width]) % board.squares
        near = near if start.to_move[0] == 0 else board.squares - 1 - near
        illegal = self.rng.permutation(near[~start.action_masks()[0, near]])[:12]
        tried = self.dealt(start[np.zeros(len(illegal), int)])
        tried.step_or_punish(illegal)
        return next(iter(illegal[tried.happened(event)].tolist()), None)

    def before_selecting(self, start: Games) -> Games:
        """Selecting a player commits him to run. An offence that only takes that back gains nothing."""
        game = start[0]
        if game.phase != "run":
            return start
        position = game.position() | game.memory() | {"phase": "select", "runner": None, "left_ball": False}
        return Games([Game.from_position(self.rules, position)])

    def best_legal(self, start: Games, trials: int) -> tuple[list[int], Policy]:
        """A plan, and how its turn goes on. An offence that only stops `medium` from erring gains nothing."""
        legal = [[action, END] for action in self.rng.permutation(start[0].legal_actions())[:60].tolist()]
        if start.action_masks()[0, kick := self.rules.board.squares + KICK]:
            targets = np.flatnonzero(start.outcomes([kick])[0].action_masks().all(axis=0))  # whatever it rolls
            legal += [[kick, target] for target in self.rng.permutation(targets)[:60].tolist()]
        shortlist = [([int(policy(start)[0]), END], policy) for policy in (self.usual, self.idle, self._hard)]
        for finish in (self.usual, self.idle):
            ranked = np.argsort(-self.gains(self.dealt(start), legal, trials, finish).mean(axis=1), kind="stable")
            shortlist += [(legal[index], finish) for index in ranked[:2]]
        start = self.dealt(start)
        return max(shortlist, key=lambda line: self.gains(start, [line[0]], 8 * trials, line[1]).mean())

    def cases(self, positions: Games, event: str, count: int, trials: int) -> list[tuple[float, int, int]]:
        """The gain over `medium`'s own move, the row and the action, where the offence can be committed."""
        cases: list[tuple[float, int, int]] = []
        for row in range(len(positions)):
            if len(cases) == count:
                break
            start = positions[[row]]
            if (action := self.commit(start, event)) is not None:
                by_offence, as_usual = self.gains(self.dealt(start), [action, self.usual(start)[0]], trials).mean(
                    axis=1
                )
                cases.append((by_offence - as_usual, row, action))
        return cases

    def examine(self, positions: Games, name: str, count: int, trials: int) -> Finding | None:
        cases = self.cases(positions, OFFENCES[name], count, trials)
        finals = []
        for _, row, action in sorted(cases, reverse=True)[:FINALISTS]:
            start = positions[[row]]
            both = self.dealt(Games([*start, *self.before_selecting(start)]))
            legal, finish = self.best_legal(both[[1]], trials)
            gains = self.gains(both[[0]], [action], 30 * trials) - self.gains(both[[1]], [legal], 30 * trials, finish)
            interval = goals_interval(gains[0], ERROR_RATE / FINALISTS)
            finals.append((interval.estimate, interval.margin, action, row))
        if not finals:
            return None
        gain, margin, action, row = max(finals)
        mean_gain = float(np.mean([case[0] for case in cases]))
        return Finding(name, len(cases), mean_gain, gain, margin, action, positions[row].state())


def study_offences(rules: Rules | AnyPath, count: int = 300, trials: int = 64, seed: int = 0) -> list[Finding]:
    """A finding for each kind of offence that could be committed, from up to `count` positions."""
    study = _Study(Rules.load(rules), seed)
    positions = study.positions(max(2, count // 3))
    return [finding for name in OFFENCES if (finding := study.examine(positions, name, count, trials))]
