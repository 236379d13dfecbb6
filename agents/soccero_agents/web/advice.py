"""The coach's answers as a page shows them: with the sides' names, and with each chance in words."""

import threading
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.special import softmax

from soccero_agents.analysis import Coach
from soccero_agents.analysis.analyst import ends_line, handed_over
from soccero_agents.analysis.judging import in_hundred
from soccero_agents.analysis.printing import compared
from soccero_agents.analysis.sentences import named, plan_of
from soccero_agents.core import Evaluation
from soccero_agents.web.frames import Data, still
from soccero_agents.web.hints import button_action, buttons, meaning
from soccero_agents.web.report import comparison
from soccero_gym import Game, Games, Rules
from soccero_gym.engine.board import in_frame
from soccero_gym.outcomes import position_key
from soccero_gym.render.moves import Move
from soccero_gym.render.scene import Scene, legal_squares
from soccero_gym.rules.compile import tables_of

KEPT_ANSWERS = 64
MOST_REVIEWED = 4  # lines
LISTED = 3  # of its likeliest actions


class Line(NamedTuple):
    """A side's moves from one roll or change of turn to the next. They are judged as one choice."""

    before: Game
    actions: list[int]
    played: list[Move]  # these moves and the rest of the turn, with the dice as they fell


def last_lines(moves: Iterable[Move], people: Sequence[bool]) -> list[Line]:
    """Those of the last turn in which a person chose something. If he has only rolled in it, of the one before too."""
    turns: dict[tuple[int, int], list[Line]] = {}
    going: list[Line] = []
    goes_on = False
    for move in moves:
        if not people[move.side] or "timeout" in move.events:
            going, goes_on = [], False
            continue
        lines = turns.setdefault((int(move.before.record["half"]), int(move.before.record["turn"])), [])
        if not goes_on:
            lines.append(Line(move.before, [], []))
            going.append(lines[-1])
        lines[-1].actions.append(move.number)
        for line in going:
            line.played.append(move)
        after, mover = Games([move.after]), np.array([move.side])
        going, goes_on = [] if handed_over(after, mover)[0] else going, not ends_line(after, mover)[0]
    *earlier, last = list(turns.values())[-2:] or [[]]
    only_rolled = len(last) == 1 and last[0].before.phase == "declare"
    return [*(earlier[0] if earlier and only_rolled else ()), *last][-MOST_REVIEWED:]


def first_step(plan: Data) -> list[int]:
    """The actions of a plan's first move. Picking a player and leaving the ball go with the run that follows."""
    actions = []
    for step in plan["steps"]:
        actions.append(step["action"])
        if step["kind"] not in ("pick", "leave"):
            break
    return actions


class Adviser:
    """A coach that is asked one thing at a time, and remembers its last plans."""

    def __init__(self, rules: Rules, by: Any) -> None:
        self._coach, self._lock = Coach(rules, by), threading.Lock()
        self._answers: dict[bytes, Data] = {}

    def _advised(self, game: Game) -> Data:
        with self._lock:
            if (key := position_key(game.record)) not in self._answers:
                if len(self._answers) >= KEPT_ANSWERS:
                    del self._answers[next(iter(self._answers))]
                self._answers[key] = self._coach.advise(game)
            return self._answers[key]

    def plans(self, game: Game) -> list[Data]:
        """The best, and then its alternatives."""
        advice = self._advised(game)
        return [advice["best"], *advice["alternatives"]]

    def advice(self, game: Game, names: Sequence[str], with_plans: bool) -> Data:
        if with_plans and not game.over:
            standing, plans = self._advised(game), self.plans(game)
        else:
            with self._lock:
                standing, plans = self._coach.standing(game), []
        return {
            "name": self._coach.name,
            "warnings": self._coach.warnings,
            "standing": named(standing["standing"], names),
            "chances": standing["chances"],
            "plans": [_shown(plan, names) for plan in plans],
        }

    def review(self, lines: Sequence[Line], names: Sequence[str]) -> Data:
        """Of the line that cost most or, if all were good, the last."""
        with self._lock:
            reviews = [(self._coach.review(line.before, line.actions), line) for line in reversed(lines)]
        review, line = max(reviews, key=lambda each: each[0]["error"] if each[0]["better"] else 0)
        frame: Data = still(Scene.of(line.before, names), 0) | {"legal": []}
        as_played = review | {"played": review["played"] | plan_of(line.played)}
        return {"frame": frame, "verdict": review["verdict"]} | comparison(as_played, names)


def _shown(plan: Data, names: Sequence[str]) -> Data:
    cost = in_hundred(plan["cost"])
    return {
        "text": named(plan["text"], names),
        "steps": plan["steps"],
        "chances": compared(plan),
        "cost": f"Costs {cost} points in 100" if float(cost) else "As good",
    }


def probabilities(opinion: Callable[[Games], Evaluation], game: Game) -> Data:
    """In an unfinished match: a manager's probabilities by square and button, and the result it expects for home."""
    logits, results = opinion(Games([game.clone(seed=0)]))  # a manager never sees the dice to come
    chances = softmax(np.where(game.action_mask(), logits[0].astype(float), -np.inf)).tolist()
    tables, labels = tables_of(game.rules), buttons(game)
    squares = {square: chances[in_frame(tables, game.record["to_move"], square)] for square in legal_squares(game)}
    pressed = {name: chances[button_action(game, name)] for name in labels}
    best = sorted(squares, key=squares.__getitem__, reverse=True)[:LISTED]
    options = [(meaning(game, square)[1], squares[square]) for square in best]
    options += [(labels[name][0], chance) for name, chance in pressed.items() if chance > 0]
    return {
        "outlook": float(results[0]) * (-1 if game.to_move else 1),
        "squares": list(squares.items()),
        "buttons": pressed,
        "best": sorted(options, key=lambda option: -option[1])[:LISTED],
    }
