"""What a planner's habits at set pieces are worth, under the extended rules. docs/champions.md has the results.

From positions of its own matches, one turn is played with the habit and with an alternative, on the same dice. The
planner then plays both sides on, and values what is left. The luck of the dice is taken out.
"""

import argparse
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from soccero_agents.arena.tables import markdown
from soccero_agents.core import END, ball_plans, play_plans
from soccero_agents.managers.planner import PLAYING_WIDTH
from soccero_agents.policies.review import review
from soccero_gym import Games, Rules, load_manager
from soccero_gym.compiling import Array
from soccero_gym.toolkit import AIM, AWAY, DONE, HANDS, LIFT, MAX_TEAM, PLACE, THROW_IN, tables_of

WIDTH, SQUARES = 19, 513
TURNS = 12
GUARDS = 4  # the keeper and three more
HASTY, LUCK_WIDTH = 4, 2

Change = Callable[[Games, Array], Array]  # from positions and the planner's plans to other plans


class Question(NamedTuple):
    name: str
    arises: Callable[[Games, Array], Array]
    change: Change
    ruling: Change | None = None  # a rule that is tried out: both sides keep to it throughout


def in_touch(actions: Array) -> Array:
    row, column = np.divmod(actions, WIDTH)
    return (actions >= 0) & np.isin(column, (0, WIDTH - 1)) & (row > 0) & (row < SQUARES // WIDTH - 1)


def with_actions(plans: Array, rows: Array, actions: Any) -> Array:
    plans[rows] = END
    plans[rows, 0] = actions
    return plans


def kicks_out(games: Games, plans: Array) -> Array:
    return (games.states["phase"] == AIM) & in_touch(plans[:, 0])


def spurns_start_kick(games: Games, plans: Array) -> Array:
    return games.action_masks()[:, SQUARES + HANDS] & (plans[:, 0] != SQUARES + HANDS)


def first_lift(games: Games, is_awarded: bool) -> Array:
    states = games.states
    own = states["placed"] >> (MAX_TEAM * states["to_move"].astype(int)) & (1 << MAX_TEAM) - 1
    return (states["phase"] == LIFT) & (own == 0) & ((states["to_move"] == states["turn_side"]) == is_awarded)


class Study:
    def __init__(self, name: str) -> None:
        self.rules = Rules.load("extended")
        self.careful, self.hasty = (self._planner(name, width) for width in (PLAYING_WIDTH, HASTY))
        self.tables = tables_of(self.rules).base
        self.hard: Any = load_manager("hard-v0", self.rules)

    def _planner(self, name: str, width: int) -> Any:
        manager: Any = load_manager(name, self.rules)
        manager.width = width
        return manager

    def worths(self, games: Games, sides: Array) -> Array:
        return self.careful.evaluator().worths(games) * (1 - 2 * sides)

    def keep_in_play(self, games: Games, plans: Array) -> Array:
        """The best target on the pitch, if there is one."""
        rows = np.flatnonzero(kicks_out(games, plans))
        owners, actions = ball_plans(games[rows])
        ends = games[rows[owners]]
        ends.reseed(0)
        ends.step(actions[:, 0])
        worths = self.worths(ends, games.to_move[rows[owners]]) - 9 * in_touch(actions[:, 0])
        best = np.lexsort((-worths, owners))[np.unique(owners, return_index=True)[1]]
        return with_actions(plans, rows, actions[best, 0])

    def start_kick(self, games: Games, plans: Array) -> Array:
        return with_actions(plans, games.action_masks()[:, SQUARES + HANDS], SQUARES + HANDS)

    def stand_still(self, games: Games, plans: Array) -> Array:
        return with_actions(plans, games.states["phase"] == LIFT, SQUARES + DONE)

    def leave_thrower_be(self, games: Games, plans: Array) -> Array:
        states = games.states
        defends = (states["restart"] == THROW_IN) & (states["to_move"] != states["turn_side"])
        return with_actions(plans, defends & (states["phase"] == LIFT), SQUARES + DONE)

    def as_hard(self, games: Games, plans: Array) -> Array:
        rows = np.flatnonzero(np.isin(games.states["phase"], (LIFT, PLACE)))
        return with_actions(plans, rows, self.hard.decide(games[rows].states))

    def keep_guards(self, games: Games, plans: Array) -> Array:
        """Its best lift of anyone but the players nearest to its own goal line."""
        rows = np.flatnonzero(games.states["phase"] == LIFT)
        states = games[rows].states
        squares = states["square"].reshape(-1, 2, MAX_TEAM)[np.arange(len(rows)), states["to_move"]].astype(int)
        framed = np.where(
            squares < 0, SQUARES, np.where(states["to_move"][:, None] == AWAY, SQUARES - 1 - squares, squares)
        )
        firsts = self.careful.network.shortlist(states, PLAYING_WIDTH).plans[..., 0]
        allowed = (firsts != END) & (firsts > np.sort(framed)[:, GUARDS - 1, None])
        chosen = firsts[np.arange(len(rows)), allowed.argmax(axis=1)]
        return with_actions(plans, rows, np.where(allowed.any(axis=1), chosen, SQUARES + DONE))

    def questions(self) -> list[Question]:
        touch = Question("kicking into touch: the best target on the pitch", kicks_out, self.keep_in_play)
        found = [
            touch,
            touch._replace(name="the same, if defenders had no free moves at a throw-in", ruling=self.leave_thrower_be),
            Question("playing on with the keeper: a start kick", spurns_start_kick, self.start_kick),
        ]
        for side, is_awarded in (("its own", True), ("the opponent's", False)):
            for name, change in (
                ("none", self.stand_still),
                ("hard's", self.as_hard),
                ("its last four stay", self.keep_guards),
            ):
                arises = lambda games, plans, is_awarded=is_awarded: first_lift(games, is_awarded)  # noqa: E731
                found.append(Question(f"free moves at {side} restart: {name}", arises, change))
        return found

    def positions(self, matches: int, questions: list[Question]) -> list[Games]:
        games = Games.new(self.rules, matches, seed=0)
        found: list[list[Any]] = [[] for _ in questions]
        while len(live := np.flatnonzero(~games.over)):
            now = games[live]
            plans = self.careful.plan(games[live].states)
            for question, positions in zip(questions, found, strict=True):
                positions.extend(now[np.flatnonzero(question.arises(now, plans))])
            play_plans(games, live, plans)
        return [Games(each) for each in found]

    def play_on(self, starts: Games, change: Change | None, ruling: Change | None) -> Array:
        """The worth to the side to move, less its luck."""
        games, sides = Games(starts), starts.to_move
        turns, luck = np.zeros(len(games), int), np.zeros(len(games))
        while len(live := np.flatnonzero(~games.over & (turns < TURNS))):
            is_first = turns[live].min() == 0
            live = live[turns[live] == 0] if is_first else live
            plans = (self.careful if is_first else self.hasty).plan(games[live].states)
            if is_first and change is not None and len(own := np.flatnonzero(games.to_move[live] == sides[live])):
                plans[own] = change(games[live[own]], plans[own])
            if ruling is not None:
                plans = ruling(games[live], plans)
            lasts = np.cumsum(plans == END, axis=1) == 0
            ends = lasts.sum(axis=1) - 1
            play_plans(games, live, np.where(np.arange(plans.shape[1]) < ends[:, None], plans, END))
            actions = plans[np.arange(len(live)), ends]
            found = review(games[live].states, actions, self.tables, self.careful.network.value_function, LUCK_WIDTH)[0]
            luck[live] += np.where(games.to_move[live] == sides[live], found, -found)
            games.step(actions, live)
            turns[live] += games.happened("turn_end")[live]
        return self.worths(games, sides) - luck


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manager", nargs="?", default="champion")
    parser.add_argument("--matches", type=int, default=150)
    parser.add_argument("--trials", type=int, default=1000)
    arguments = parser.parse_args()
    study = Study(arguments.manager)
    questions = study.questions()
    rows = []
    for question, positions in zip(questions, study.positions(arguments.matches, questions), strict=True):
        starts = positions[np.linspace(0, len(positions) - 1, arguments.trials).astype(int)]
        starts.reseed(1)
        gains = study.play_on(starts, None, question.ruling) - study.play_on(starts, question.change, question.ruling)
        margin = 1.96 * gains.std() / np.sqrt(min(len(gains), len(positions)))
        rows.append(
            [question.name, f"{len(positions) / arguments.matches / 2:.2f}", f"{gains.mean():+.3f} +/- {margin:.3f}"]
        )
    print(markdown(["habit: alternative", "times a side a match", "the habit's gain, in goals"], rows))


if __name__ == "__main__":
    main()
