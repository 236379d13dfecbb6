"""Many episodes of one scenario: a `Batch` that starts from its position and stops at its end condition."""

from typing import Any

import numpy as np

from soccero_gym.academy.ending import SUCCESS, UNDECIDED, judged_move
from soccero_gym.academy.scenario import Scenario
from soccero_gym.compiling import Array, kernel
from soccero_gym.engine.actions import is_legal, random_legal, write_mask
from soccero_gym.engine.names import AWAY, HOME, OVER
from soccero_gym.engine.state import STATE
from soccero_gym.envs.batch import Batch, Results
from soccero_gym.envs.stepping import (
    COMPILED_RANDOM,
    NEW_MATCH,
    RESULT,
    REWARD,
    WAITING,
    next_word,
    take_seat,
    write_report,
)
from soccero_gym.errors import InputError, unknown
from soccero_gym.files.text import AnyPath
from soccero_gym.observations.kinds import NO_GRIDS, NO_VECTORS, write_observation
from soccero_gym.render.watching import WatchedBatch

_ARGUMENTS = ("scenario", "opponent", "observation", "illegal_action", "render_mode")


@kernel
def _advance(
    states: Array,
    seats: Array,
    start: Array,
    tables_array: Array,
    setups: Array,
    endings: Array,
    rows: Array,
    actions: Array,
    vectors: Array,
    grids: Array,
    masks: Array,
    report: Array,
) -> None:
    """`stepping.advance` for a scenario. The result is the verdict, and success pays 1."""
    tables, setup, ending = tables_array[0], setups[0], endings[0]
    for index in range(len(rows)):
        row, action, verdict = rows[index], actions[index], UNDECIDED
        state, seat = states[row], seats[row]
        if action == NEW_MATCH or state.phase == OVER:
            states[row] = start[0]
            take_seat(state, seat, setup)
        else:
            if state.to_move == HOME:
                seat.illegal, seat.steps = not is_legal(state, action), seat.steps + 1
            verdict = judged_move(state, tables, ending, action)
        while seat.opponent == COMPILED_RANDOM and state.to_move == AWAY:
            verdict = judged_move(state, tables, ending, random_legal(state, tables, next_word(seat)))
        report[WAITING, row] = state.to_move == AWAY
        if state.to_move != AWAY:
            write_observation(state, tables, HOME, vectors, grids, row)
            write_mask(state, masks[row])
            write_report(state, seat, tables, setup, report, row)
            seat.standing = 1.0 if verdict == SUCCESS else 0.0
            report[REWARD, row], report[RESULT, row] = seat.standing, verdict


class ScenarioBatch(Batch):
    """`opponent` replaces the scenario's own."""

    def __init__(
        self,
        size: int,
        *,
        scenario: Scenario | AnyPath,
        opponent: Any = None,
        observation: str = "vector",
        illegal_action: str = "foul",
        **others: Any,
    ) -> None:
        if others:
            raise InputError(unknown("argument of a scenario", next(iter(others)), _ARGUMENTS))
        self.scenario = Scenario.load(scenario)
        super().__init__(
            size,
            rules=self.scenario.rules,
            opponent=self.scenario.opponent if opponent is None else opponent,
            side="home",
            observation=observation,
            illegal_action=illegal_action,
        )
        self._start, self._endings = np.frombuffer(bytearray(self.scenario.start), STATE), self.scenario.end.record()
        self.states[:] = self._start

    def _advance(self, rows: Array, actions: Array, results: Results) -> None:
        observations, masks, report = results
        vectors, grids = (observations, NO_GRIDS) if self.observation == "vector" else (NO_VECTORS, observations)
        fixed = (self.states, self.seats, self._start, self._tables, self.setup, self._endings)
        _advance(*fixed, rows, actions, vectors, grids, masks, report)


class WatchedScenarioBatch(WatchedBatch, ScenarioBatch):
    """What the environments hold. Rendering or recording would otherwise replace the batch with one of full matches."""
