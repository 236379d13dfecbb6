"""`Coach`: what to do in a position and why, and what would have been better."""

import numbers
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from soccero_agents.analysis.analyst import Analyst
from soccero_agents.analysis.coaching.choices import most_different, openings
from soccero_agents.analysis.coaching.prospects import prospects
from soccero_agents.analysis.coaching.sentences import sentence
from soccero_agents.analysis.coaching.steps import steps_of
from soccero_agents.analysis.coaching.turns import whole_turn
from soccero_agents.analysis.grading import GOOD, grade, in_hundred, kind_of
from soccero_agents.analysis.lines import Lines, ends_line, follow, line_points
from soccero_agents.analysis.standing import chances_of, percent, standing
from soccero_gym import Game, Games, InputError, Rules
from soccero_gym.compiling import Array
from soccero_gym.errors import shown
from soccero_gym.files.text import AnyPath
from soccero_gym.render.moves import Move

Data = dict[str, Any]

ALTERNATIVES = 2
TRUST = 0.005  # the expected points that another line must gain to overrule the analyst's own choice


class Coach:
    """`by` is any manager: by default `champion-v0`, or `hard` on a board that has none. Answers are JSON data."""

    def __init__(self, rules: Rules | AnyPath, by: Any = None) -> None:
        self._analyst = Analyst(rules, by)
        self.rules, self.name, self.warnings = self._analyst.rules, self._analyst.name, self._analyst.warnings

    def standing(self, game: Game) -> Data:
        """Who is ahead, at a glance."""
        game = self._copy(game, may_be_over=True)
        return _standing(game, float(self._analyst.points(Games([game]))[0]))

    def advise(self, game: Game) -> Data:
        """The best plan for the side to move, and up to two really different ones."""
        game = self._copy(game)
        lines, points = self._weigh(game, [])
        best = _best(points)
        order = [best, *(row for row in np.argsort(-points, kind="stable").tolist() if row != best)]
        plans = ((row, whole_turn(self._analyst, game, lines.actions[row])) for row in order)
        first, *others = most_different(plans, 1 + ALTERNATIVES)
        others.sort(key=lambda other: -points[other[0]])
        advised, *alternatives = self._explain(game, lines, points, [first, *others])
        return {
            "side": game.to_move,
            "kind": kind_of(game, advised["action"]),
            "best": advised,
            "alternatives": alternatives,
            **_standing(game, _for_home(game, advised["points"])),
        }

    def review(self, before: Game, actions: int | Iterable[int]) -> Data:
        """Judge legal actions, up to a roll or the end of the turn. If they stop short, the coach plays on for them."""
        game = self._copy(before)
        lines, points = self._weigh(game, [_checked_line(game, actions)])
        rows = _best(points[:-1]), len(points) - 1
        plans = [(row, whole_turn(self._analyst, game, lines.actions[row])) for row in rows]
        best, played = self._explain(game, lines, points, plans)
        mark = grade(played["cost"])
        cost = f"it cost {in_hundred(played['cost'])} expected points, where a win is 100."
        return {
            "side": game.to_move,
            "kind": kind_of(game, played["action"], best["action"]),
            "error": played["cost"],
            "grade": mark,
            "verdict": "A good move." if mark == GOOD else f"{'An' if mark == 'inaccuracy' else 'A'} {mark}: {cost}",
            "played": played,
            "better": None if mark == GOOD else best,
        }

    def _copy(self, game: Game, may_be_over: bool = False) -> Game:
        if not isinstance(game, Game):
            raise InputError(f"the coach needs a Game, not {shown(game)}")
        if game.rules != self.rules:
            raise InputError(f"this coach is for the rules {self.rules}, not {game.rules}")
        if game.over and not may_be_over:
            raise InputError("the match is over, so there is nothing to decide")
        return game.clone(seed=0)

    def _weigh(self, game: Game, more: list[list[int]]) -> tuple[Lines, Array]:
        """The analyst's own line, one for each other opening, and `more`; with the mover's expected points."""
        (own,) = self._analyst.plans(Games([game]))
        tried = [own, *(opening for opening in openings(game) if opening != own[: len(opening)]), *more]
        lines = follow(self._analyst, Games([game] * len(tried)), tried)
        return lines, _for_home(game, line_points(self._analyst, lines))

    def _explain(self, game: Game, lines: Lines, points: Array, plans: Sequence[tuple[int, list[Move]]]) -> list[Data]:
        """Costs are counted from the first plan."""
        rows = [row for row, _ in plans]
        figures = np.minimum(1, prospects(self._analyst, Games([game]), lines.only(rows))).T.tolist()
        has_ball = game.record["last_side"] == game.to_move
        explained = []
        for (row, moves), (goal_now, goal, concede, turnover) in zip(plans, figures, strict=True):
            chances = chances_of(game, float(_for_home(game, points[row])))
            plan = {"action": moves[0].number, "steps": steps_of(moves), "text": sentence(moves)}
            plan |= {"goal": goal, "goal_now": goal_now, "concede": concede}
            plan |= {"lose_ball": turnover if has_ball else None, "win_ball": None if has_ball else turnover}
            plan |= {"win": chances.away if game.to_move else chances.home, "draw": chances.draw}
            plan |= {"points": float(points[row]), "cost": max(0.0, float(points[rows[0]] - points[row]))}
            explained.append(plan | {"reason": _reason(plan)})
        return explained


def _best(points: Array) -> int:
    return int(points.argmax()) if points.max() > points[0] + TRUST else 0


def _for_home(game: Game, points: Any) -> Any:
    """From the mover's points to home's, or the reverse."""
    return 1 - points if game.to_move else points


def _standing(game: Game, points: float) -> Data:
    return {"standing": standing(game, points), "chances": chances_of(game, points)._asdict(), "points": points}


def _reason(plan: Data) -> str:
    if plan["lose_ball"] is None:
        soon = f"win the ball {percent(plan['win_ball'])}, score {percent(plan['goal'])}"
    else:
        soon = f"score {percent(plan['goal'])}, lose the ball {percent(plan['lose_ball'])}"
    return f"Within three turns: {soon}, concede {percent(plan['concede'])}. Win the match: {percent(plan['win'])}."


def _checked_line(game: Game, actions: int | Iterable[int]) -> list[int]:
    listed: Any = [actions] if isinstance(actions, numbers.Integral) else actions
    if not isinstance(listed, Iterable):
        raise InputError(f"give an action or a list of them, not {shown(actions)}")
    trial = game.clone()
    line: list[int] = []
    for action in listed:
        if line and ends_line(Games([trial]), np.array([game.to_move]))[0]:
            raise InputError(f"action {line[-1]} rolls dice or ends the turn, so it must be the last to be reviewed")
        trial.step(action)
        line.append(int(action))
    if not line:
        raise InputError("there is no action to review")
    return line
