"""Does a deliberate illegal action, or letting the sandglass run out, ever pay?

Positions come from `medium`'s games, with some random moves for variety. In each, an offence is
tried, and `medium` plays on for a few turns. The most promising cases are then measured again on fresh
dice, against the best legal action found, so that picking the best of many does not flatter them.
"""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from soccero_agents.managers.scripted import medium
from soccero_agents.managers.scripted.habits import by_habit
from soccero_gym import Rules
from soccero_gym.compiling import Array, kernel
from soccero_gym.engine import events
from soccero_gym.engine.dice import STREAM_STEP, scramble
from soccero_gym.engine.infringements import SANDGLASS
from soccero_gym.engine.moves import NO_MOVE, move
from soccero_gym.engine.names import NOBODY, OVER, RUN, SELECT
from soccero_gym.envs.two_seats import TwoSeats
from soccero_gym.managers import RandomManager
from soccero_gym.rules.compile import tables_of
from soccero_gym.states import action_masks, as_bytes, as_games, from_bytes, take

OFFENCES = {
    "hand ball": events.HAND_BALL,
    "carrying": events.CARRYING,
    "position": events.POSITION,
    "sandglass": events.TIMEOUT,
}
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


@kernel
def _play_on(
    start: Array, tables_array: Array, action: int, turns: int, stream: np.uint64, scratch: Array, leads: Array
) -> int:
    """The mover's change of lead in each trial. Returns the events of the first move."""
    tables, side, happened = tables_array[0], start[0].to_move, 0
    for trial in range(len(leads)):
        scratch[0] = start[0]
        state, played, chosen = scratch[0], 0, action
        state.stream = scramble(stream + np.uint64(trial) * STREAM_STEP)
        while True:
            move(state, tables, chosen)
            happened = happened if happened else state.events
            played += 1 if state.events & events.TURN_END else 0
            if played >= turns or state.phase == OVER:
                break
            chosen = by_habit(state, tables, True)
        leads[trial] = state.score[side] - state.score[1 - side] - start[0].score[side] + start[0].score[1 - side]
    return happened


class _Study:
    def __init__(self, rules: Rules, seed: int) -> None:
        self.rules, self.rng, self.manager = rules, np.random.default_rng(seed), medium(rules)

    def positions(self, matches: int) -> Array:
        seats, found = TwoSeats(self.rules, matches, seed=int(self.rng.integers(2**32))), []
        for step in range(min(2000, 8 * self.rules.turns_per_half)):
            if step % 7 == 0:
                found.append(as_bytes(seats.states).copy())
            masks, usual = seats.action_masks(), self.manager.decide(take(seats.states, np.arange(matches)))
            seats.step(
                np.where(self.rng.random(matches) < 0.15, RandomManager(self.rules).act(None, masks, self.rng), usual)
            )
        return from_bytes(self.rng.permutation(np.concatenate(found)))

    def trials(self, start: Array, action: int, count: int, turns: int = TURNS_PLAYED_ON) -> tuple[Array, int]:
        leads, stream = np.empty(count), self.rng.integers(2**64, dtype=np.uint64)
        return leads, _play_on(
            start, tables_of(self.rules).base, action, turns, stream, take(start, np.arange(1)), leads
        )

    def commit(self, start: Array, offence: int) -> int | None:
        """An action that commits the offence here, if a few tries find one."""
        if offence == events.TIMEOUT:
            return SANDGLASS
        squares = start["square"][0][start["square"][0] >= 0]
        near = np.concatenate([squares, squares + 1, squares + self.rules.board.width]) % self.rules.board.squares
        near = near if start["to_move"][0] == 0 else self.rules.board.squares - 1 - near
        illegal = self.rng.permutation(near[~action_masks(self.rules, start)[0, near]]).tolist()
        return next((action for action in illegal[:12] if self.trials(start, action, 1, 0)[1] & offence), None)

    def before_selecting(self, start: Array) -> Array:
        """Selecting a player commits him to run. An offence that only takes that back gains nothing."""
        copy = take(start, np.arange(1))
        if copy["phase"][0] == RUN:
            copy["phase"], copy["runner"], copy["left_ball"] = SELECT, NOBODY, False
            move(copy[0], tables_of(self.rules), NO_MOVE)
        return copy

    def best_legal(self, start: Array, trials: int) -> int:
        usual = int(self.manager.decide(take(start, np.arange(1)))[0])
        legal = self.rng.permutation(action_masks(self.rules, start)[0].nonzero()[0]).tolist()
        ranked = sorted(legal[:60], key=lambda action: -self.trials(start, action, trials)[0].mean())
        return max({usual, *ranked[:3]}, key=lambda action: self.trials(start, action, 8 * trials)[0].mean())

    def examine(self, positions: Array, name: str, count: int, trials: int) -> Finding | None:
        cases: list[tuple[float, int, int]] = []
        for row in range(len(positions)):
            start = positions[row : row + 1]
            if len(cases) < count and (action := self.commit(start, OFFENCES[name])) is not None:
                usual = int(self.manager.decide(take(start, np.arange(1)))[0])
                cases.append(
                    (
                        self.trials(start, action, trials)[0].mean() - self.trials(start, usual, trials)[0].mean(),
                        row,
                        action,
                    )
                )
        finals = []
        for _, row, action in sorted(cases, reverse=True)[:FINALISTS]:
            start = positions[row : row + 1]
            honest = self.before_selecting(start)
            gains = self.trials(start, action, 30 * trials)[0]
            gains -= self.trials(honest, self.best_legal(honest, trials), 30 * trials)[0]
            margin = NormalDist().inv_cdf(1 - 0.025 / FINALISTS) * gains.std() / len(gains) ** 0.5
            finals.append((float(gains.mean()), float(margin), action, row))
        if not finals:
            return None
        gain, margin, action, row = max(finals)
        game = as_games(self.rules, take(positions, np.array([row])))[0].state()
        return Finding(name, len(cases), float(np.mean([case[0] for case in cases])), gain, margin, action, game)


def study_offences(rules: Rules, count: int = 300, trials: int = 64, seed: int = 0) -> list[Finding]:
    """A finding for each kind of offence that could be committed, from up to `count` positions."""
    study = _Study(rules, seed)
    positions = study.positions(max(2, count // 3))
    return [finding for name in OFFENCES if (finding := study.examine(positions, name, count, trials))]
