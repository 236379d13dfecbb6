"""A run in progress: its rollouts, with their checks, snapshots and checkpoints."""

import math
import statistics
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from soccero_agents.managers.common.design import Weights
from soccero_agents.managers.saved import BEST, write_manager
from soccero_agents.training.checkpoints import checkpoints_in, load_checkpoint, save_checkpoint
from soccero_agents.training.folder import RUN, Point, thinned, write_curve
from soccero_agents.training.friendlies import Friendly
from soccero_agents.training.learner import Learner
from soccero_agents.training.metrics import Metrics
from soccero_gym import InputError
from soccero_gym.files.models import reading

CHECKPOINT_SECONDS = 30
CHECK_GAMES, CHECK_SEED = 20, 1_000_003
LATEST = "latest"


class Progress(NamedTuple):
    done: float  # the share of this invocation's budget
    steps: int  # of the whole run
    seconds: float
    strength: Point | None  # the last check


class Run:
    def __init__(self, folder: Path, learner: Learner, mark: str | None, clock: Callable[[], float]) -> None:
        self.folder = folder
        self.learner = learner
        self.config = learner.config
        self.mark = mark
        self.clock = clock
        self.curve: list[Point] = []
        self.seconds = 0.0

    def restore(self) -> bool:
        """From the newest checkpoint that is whole and this run's. False if the run died before its first."""
        complaints = []
        for path in checkpoints_in(self.folder):
            try:
                data, groups = load_checkpoint(path)
                if data.get("mark") != self.mark:
                    raise InputError(f"{path}: its mark is not the one in {RUN}, so it is another run's")
            except InputError as error:
                complaints.append(str(error))
                continue
            for complaint in complaints:
                print(f"{complaint}; going on from {path.name}", file=sys.stderr)
            with reading(f"{path} does not go with {RUN}"):
                self.learner.restore(data, groups)
            self.seconds = data["seconds"]
            self.curve = [Point(*point) for point in data["curve"]]
            return True
        if complaints or (self.folder / BEST).exists():
            raise InputError(f"no checkpoint to resume from: {complaints[0] if complaints else self.folder}")
        return False

    def checkpoint(self) -> None:
        learner = self.learner
        data, groups = learner.state()
        save_checkpoint(self.folder, {**data, "mark": self.mark, "seconds": self.seconds, "curve": self.curve}, groups)
        write_curve(self.folder, self.curve)
        latest = learner.steps, learner.export()
        self.save(LATEST, *latest)
        self.save(BEST, *(learner.league.best() if learner.league.pool else latest))

    def save(self, name: str, steps: int, weights: Weights) -> None:
        config = {key: value for key, value in self.config.to_data().items() if key != "rules"}
        about = {"steps": steps, "seed": self.learner.seed, "config": config}
        write_manager(self.folder / name, self.learner.manager(weights), about)

    def rollouts(self, most_steps: float, most_seconds: float, stops: list[int]) -> Iterator[Progress]:
        """Train until the budget is spent or a signal is noted in `stops`, and then save."""
        learner = self.learner
        first = learner.steps
        saved = self.clock()
        log = Metrics(self.folder / "tensorboard", first)
        while True:
            self._advance(log)
            done = max((learner.steps - first) / most_steps, self.clock() / most_seconds)
            yield Progress(min(1.0, done), learner.steps, self.seconds, self.curve[-1] if self.curve else None)
            if done >= 1 or stops:
                break
            if self.clock() - saved >= CHECKPOINT_SECONDS:
                self.checkpoint()
                saved = self.clock()
        self.checkpoint()
        log.write_means(learner.steps)
        self.save(BEST, *learner.league.best(learner.steps, learner.export()))

    def _advance(self, log: Metrics) -> None:
        learner = self.learner
        before = learner.steps
        start = self.clock()
        log.note(learner.advance())
        log.note({"time/decisions_per_second": (learner.steps - before) / (self.clock() - start)})
        if self.config.opponent is None and self._snapshots_due(learner.steps) > self._snapshots_due(before):
            learner.league.admit(learner.steps, learner.export())
            log.write({"league/rating": learner.league.pool[learner.steps].rating}, learner.steps)
        self.seconds += self.clock() - start
        if self._checks_due(learner.steps) > self._checks_due(before):
            self._check_strength(log)

    def _snapshots_due(self, steps: int) -> int:
        return steps // self.config.snapshot_steps

    def _checks_due(self, steps: int) -> int:
        """The gaps grow, so checks and logs grow with the square root of a run's length."""
        return math.isqrt(steps // self.config.check_steps)

    def _check_strength(self, log: Metrics) -> None:
        steps = self.learner.steps
        seed = CHECK_SEED + steps
        friendlies = [Friendly("random-v0", CHECK_GAMES, seed), Friendly("medium-v0", 2 * CHECK_GAMES, seed)]
        against_random, against_medium = self.learner.squad.play(self.learner.manager(), friendlies)
        margin = against_random.goal_difference / CHECK_GAMES
        points = (1 + statistics.fmean(against_medium.results)) / 2
        self.curve = thinned([*self.curve, Point(steps, round(self.seconds, 2), margin, points)])
        log.note({"strength/margin_over_random": margin, "strength/points_against_medium": points})
        log.write_means(steps)
