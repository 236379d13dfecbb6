"""Does a deliberate illegal action, or letting the sandglass run out, ever pay?

Positions come from `medium`'s games, with some random moves for variety. In each, an offence is
tried, and `medium` plays on for a few turns. The most promising cases are then measured again on fresh
dice, against the best legal action found, so that picking the best of many does not flatter them.
"""

from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

from soccero_gym import Game, Games, Rules, load_manager
from soccero_gym.compiling import Array
from soccero_gym.envs.two_seats import TwoSeats
from soccero_gym.files.text import AnyPath
from soccero_gym.managers import RandomManager

OFFENCES = {"hand ball": "hand_ball", "carrying": "carrying", "position": "position", "sandglass": "timeout"}  # events
TURNS_PLAYED_ON = 10
FINALISTS = 5


class Finding(NamedTuple):
    """Gains are in goals over the following turns."""

    offence: str
    positions: int
    mean_gain: float  # over medium's own move
    best_gain: float  # of the best finalist, over the best legal action
    margin: float  # its 95% interval, widened for the number of finalists
    action: int  # -1 for the sandglass
    game: dict[str, object]  # where it was found, as `Game.state()`


class _Study:
    """A `start` is a `Games` with one position."""

    def __init__(self, rules: Rules, seed: int) -> None:
        self.rules = rules
        self.rng = np.random.default_rng(seed)
        self._medium: Any = load_manager("medium-v0", rules)

    def usual(self, games: Games) -> Array:
        """What `medium` does. It only reads the games and draws no randomness, so it needs no copies."""
        actions: Array = self._medium.decide(games.states)
        return actions

    def positions(self, matches: int) -> Games:
        seats = TwoSeats(self.rules, matches, seed=int(self.rng.integers(2**32)))
        found: list[Game] = []
        for step in range(min(2000, 8 * self.rules.turns_per_half)):
            games = Games.wrap(self.rules, seats.states)
            if step % 7 == 0:
                found += games
            strays = self.rng.random(matches) < 0.15
            at_random = RandomManager(self.rules).act(None, games.action_masks(), self.rng)
            seats.step(np.where(strays, at_random, self.usual(games)))
        return Games(found)[self.rng.permutation(len(found))]

    def tried(self, start: Games, actions: list[int], count: int) -> Games:
        """For each action in turn, so many copies with other dice, just after it."""
        games = start[np.zeros(len(actions) * count, np.int64)]
        counters = self.rng.integers(2**64, size=len(actions), dtype=np.uint64)
        games.deal(counters.repeat(count), np.tile(np.arange(count), len(actions)))
        games.step_or_punish(np.repeat(actions, count))
        return games

    def gains(self, start: Games, actions: list[int], count: int) -> Array:
        """The mover's change of lead, by action and trial."""
        games = self.tried(start, actions, count)
        turns = games.happened("turn_end").astype(np.int64)
        while len(rows := np.flatnonzero((turns < TURNS_PLAYED_ON) & ~games.over)):
            games.step(self.usual(games[rows]), rows)
            turns[rows] += games.happened("turn_end")[rows]
        goals = games.score - start.score
        side = start.to_move[0]
        return np.subtract(goals[:, side], goals[:, 1 - side], dtype=float).reshape(len(actions), count)

    def ranked(self, start: Games, actions: list[int], count: int) -> list[int]:
        """The best first."""
        return [actions[index] for index in np.argsort(-self.gains(start, actions, count).mean(axis=1), kind="stable")]

    def commit(self, start: Games, event: str) -> int | None:
        """An action that commits the offence here, if a few tries find one."""
        if event == "timeout":
            return Games.SANDGLASS
        board = self.rules.board
        squares = np.array([square for team in start[0].position()["players"] for square in team if square is not None])
        near = np.concatenate([squares, squares + 1, squares + board.width]) % board.squares
        near = near if start.to_move[0] == 0 else board.squares - 1 - near
        illegal = self.rng.permutation(near[~start.action_masks()[0, near]]).tolist()
        return next((action for action in illegal[:12] if self.tried(start, [action], 1).happened(event)[0]), None)

    def before_selecting(self, start: Games) -> Games:
        """Selecting a player commits him to run. An offence that only takes that back gains nothing."""
        game = start[0]
        if game.phase != "run":
            return start
        position = game.position() | game.memory() | {"phase": "select", "runner": None, "left_ball": False}
        return Games([Game.from_position(self.rules, position)])

    def best_legal(self, start: Games, trials: int) -> int:
        usual = int(self.usual(start)[0])
        legal = self.rng.permutation(start[0].legal_actions()).tolist()
        shortlist = {usual, *self.ranked(start, legal[:60], trials)[:3]}
        return self.ranked(start, list(shortlist), 8 * trials)[0]

    def cases(self, positions: Games, event: str, count: int, trials: int) -> list[tuple[float, int, int]]:
        """The gain over `medium`'s own move, the row and the action, where the offence can be committed."""
        cases: list[tuple[float, int, int]] = []
        for row in range(len(positions)):
            if len(cases) == count:
                break
            start = positions[[row]]
            if (action := self.commit(start, event)) is not None:
                by_offence, as_usual = self.gains(start, [action, self.usual(start)[0]], trials).mean(axis=1)
                cases.append((by_offence - as_usual, row, action))
        return cases

    def examine(self, positions: Games, name: str, count: int, trials: int) -> Finding | None:
        cases = self.cases(positions, OFFENCES[name], count, trials)
        finals = []
        for _, row, action in sorted(cases, reverse=True)[:FINALISTS]:
            start = positions[[row]]
            honest = self.before_selecting(start)
            gains = self.gains(start, [action], 30 * trials)[0]
            gains -= self.gains(honest, [self.best_legal(honest, trials)], 30 * trials)[0]
            margin = NormalDist().inv_cdf(1 - 0.025 / FINALISTS) * gains.std() / len(gains) ** 0.5
            finals.append((float(gains.mean()), float(margin), action, row))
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
