"""`Coach`: what to do in a position and why, and what would have been better."""

import numbers
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from soccero_agents.analysis.analyst import Analyst, Lines, ends_line, follow, line_points, whole_turn
from soccero_agents.analysis.judging import GOOD, grade, in_hundred, kind_of
from soccero_agents.analysis.odds import chances_of, percent, standing
from soccero_agents.analysis.prospects import Prospect, difference, prospects
from soccero_agents.analysis.sentences import kind_of_step, paths_of, plan_of, sentence
from soccero_gym import Game, Games, InputError, Rules
from soccero_gym.compiling import Array
from soccero_gym.errors import shown
from soccero_gym.files import AnyPath
from soccero_gym.render.moves import Move, moves_from
from soccero_gym.toolkit import distance, holds_ball, in_frame, tables_of

Data = dict[str, Any]

ALTERNATIVES = 2
TRUST = 0.005  # the expected points that another line must gain to overrule the analyst's own choice
MOST_SQUARES = 40  # empty ones, tried as a first action
APART = 3  # squares: places nearer than this count as one
WITH_THE_BALL = ("dribble", "fetch", "tackle", "pass", "clear", "shot")


class Coach:
    """Advice that a person can follow: whole plans, in football words and figures. Answers are JSON data.

    Args:
        rules: A name, a path or a `Rules`.
        by: Any manager that has no memory. By default `champion-v0`, or `hard` on a board that has none.

    Example:
        >>> Coach("basic").advise(Game("basic"))["best"]["text"]
    """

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
        plans = ((row, whole_turn(self._analyst, game, lines[row])) for row in order)
        first, *others = most_different(plans, 1 + ALTERNATIVES)
        others.sort(key=lambda other: -points[other[0]])
        (advised, *alternatives), _ = self._explain(game, points, [first, *others])
        return {
            "side": game.to_move,
            "kind": kind_of(game, advised["action"]),
            "best": advised,
            "alternatives": alternatives,
            **_standing(game, _for_home(game, advised["points"])),
        }

    def review(self, before: Game, actions: int | Iterable[int]) -> Data:
        """Judge legal actions, up to a roll or the end of the turn. If they stop short, the figures suppose the best.

        `played` tells those actions and no others. Unless they were good, `better` and `why` say what to do instead.
        """
        game = self._copy(before)
        lines, points = self._weigh(game, [line := _checked_line(game, actions)])
        row = _best(points[:-1])
        plans = [(row, whole_turn(self._analyst, game, lines[row])), (-1, list(moves_from(game, line)))]
        (best, played), found = self._explain(game, points, plans)
        mark = grade(played["cost"])
        cost = f"it cost {in_hundred(played['cost'])} points in 100."
        return {
            "side": game.to_move,
            "kind": kind_of(game, played["action"], best["action"]),
            "error": played["cost"],
            "grade": mark,
            "verdict": "A good move." if mark == GOOD else f"{'An' if mark == 'inaccuracy' else 'A'} {mark}: {cost}",
            "played": played,
            "better": None if mark == GOOD else best,
            "why": None if mark == GOOD else difference(game, found[1], found[0]),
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
        games = Games([game] * len(tried))
        lines = follow(self._analyst, games, tried)
        return lines, _for_home(game, line_points(self._analyst, games, lines))

    def _explain(
        self, game: Game, points: Array, plans: Sequence[tuple[int, list[Move]]]
    ) -> tuple[list[Data], list[Prospect]]:
        """Each plan comes with its row of `points`. Costs are counted from the first."""
        found = prospects(self._analyst, [moves for _, moves in plans])
        explained = []
        for (row, moves), prospect in zip(plans, found, strict=True):
            chances = chances_of(game, float(_for_home(game, points[row])))
            plan = {"action": moves[0].number, **plan_of(moves), **prospect.to_data(game)}
            plan |= {"win": chances.away if game.to_move else chances.home, "draw": chances.draw}
            plan |= {"points": float(points[row]), "cost": max(0.0, float(points[plans[0][0]] - points[row]))}
            explained.append(plan | {"reason": _reason(plan)})
        return explained, found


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


def openings(game: Game) -> list[list[int]]:
    """Each first action; and each dribble, since the analyst would follow every pick with its one favourite."""
    found = [[action] for action in _spread(game)]
    holder = in_frame(tables_of(game.rules), int(game.record["to_move"]), game.record["ball"])
    if game.phase == "select" and [holder] in found:
        ((_, picked),) = game.outcomes(holder)
        found += [[holder, action] for action in _spread(picked) if action < game.rules.board.squares]
    return found


def _spread(game: Game) -> list[int]:
    """Every button and every square with a player or the ball, and an even spread of the other legal squares."""
    tables, state = tables_of(game.rules), game.record
    side = int(state["to_move"])
    taken = {
        in_frame(tables, side, square) for square in (*state["square"].tolist(), int(state["ball"])) if square >= 0
    }
    legal = game.legal_actions()
    empty = [action for action in legal if action < game.rules.board.squares and action not in taken]
    if len(empty) > MOST_SQUARES:
        left_out = np.random.default_rng(0).permutation(empty)[MOST_SQUARES:]
        return np.setdiff1d(legal, left_out).tolist()
    return legal


def _repeats(plan: Sequence[Move], other: Sequence[Move]) -> bool:
    """Whether it is the other over again: in where the ball ends up or, if neither touches it, in many of its moves."""
    phase, tables = plan[0].before.phase, plan[0].tables
    if phase in ("declare", "header", "taker"):
        return False
    if phase in ("spot", "place"):
        return bool(distance(tables, plan[0].square, other[0].square) < APART)
    balls = [[move for move in moves if kind_of_step(move) in WITH_THE_BALL][-1:] for moves in (plan, other)]
    if any(balls):
        ends = [last[0].square if last else plan[0].origin for last in balls]
        tackles = [[move.run for move in last if "tackle" in move.events] for last in balls]
        same_play = all(balls) or kind_of_step((balls[0] or balls[1])[0]) == "dribble"
        return bool(same_play and tackles[0] == tackles[1] and distance(tables, *ends) < APART)
    if phase == "select" and holds_ball(plan[0].before.record, plan[0].side):
        return True  # both keep it where it is
    arrows, others = _arrows(plan), _arrows(other)
    if phase == "lift":  # it matters little who stands on a square
        shared = [arrow for arrow in arrows if any(distance(tables, arrow[-1], each[-1]) < APART for each in others)]
        return 2 * len(shared) > len(arrows)
    lengths = {arrow: distance(tables, *arrow) for arrow in arrows}
    return bool(3 * sum(lengths[arrow] for arrow in arrows & others) > sum(lengths.values()))


def most_different(plans: Iterable[tuple[int, list[Move]]], count: int) -> list[tuple[int, list[Move]]]:
    """The first numbered plan, and the next that repeat none before them. Failing that, other words will do."""
    chosen: list[tuple[int, list[Move]]] = []
    passed_over = []
    texts: set[str] = set()

    def choose(number: int, plan: list[Move]) -> None:
        if len(chosen) < count and (text := sentence(plan)) not in texts:
            chosen.append((number, plan))
            texts.add(text)

    for number, plan in plans:
        if any(_repeats(plan, other) for _, other in chosen):
            passed_over.append((number, plan))
        else:
            choose(number, plan)
        if len(chosen) == count:
            break
    for number, plan in passed_over:
        if all(_arrows(plan) != _arrows(other) for _, other in chosen):
            choose(number, plan)
    return chosen


def _arrows(plan: Sequence[Move]) -> set[tuple[int, ...]]:
    return set(map(tuple, paths_of(plan))) - {()}
