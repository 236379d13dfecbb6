"""The lines that the coach weighs, and which of them really differ."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from soccero_agents.analysis.coaching.sentences import sentence
from soccero_agents.analysis.coaching.steps import kind_of_step, paths_of
from soccero_gym import Game
from soccero_gym.render.moves import Move
from soccero_gym.toolkit import distance, in_frame, tables_of

MOST_SQUARES = 40  # empty ones, tried as a first action
APART = 3  # squares: the same player's moves to places nearer than this are one idea


def first_actions(game: Game) -> list[int]:
    """Every button and every square with a player or the ball, and an even spread of the other legal squares."""
    tables, side, state = tables_of(game.rules), game.to_move, game.record
    taken = {
        in_frame(tables, side, square) for square in (*state["square"].tolist(), int(state["ball"])) if square >= 0
    }
    legal = game.legal_actions()
    empty = [action for action in legal if action < game.rules.board.squares and action not in taken]
    if len(empty) > MOST_SQUARES:
        left_out = np.random.default_rng(0).permutation(empty)[MOST_SQUARES:]
        return np.setdiff1d(legal, left_out).tolist()
    return legal


class _Idea(NamedTuple):
    kind: str
    start: int | None
    end: int | None


def _ideas(moves: Sequence[Move]) -> list[_Idea]:
    """The main one first: a declaration, the first free move, what is done with the ball, or else the longest run."""
    first = moves[0]
    if first.before.phase in ("declare", "header"):
        return [_Idea(first.button or "", None, None)]
    arrows = [(kind_of_step(move), path) for move, path in zip(moves, paths_of(moves), strict=True) if path]
    if first.before.phase in ("select", "run"):
        arrows.sort(key=lambda arrow: (arrow[0] == "run", -distance(first.tables, arrow[1][0], arrow[1][-1])))
    if first.before.phase in ("spot", "taker", "place"):
        arrows = arrows[:1]
    return [_Idea(kind, path[0] if len(path) > 1 else None, path[-1]) for kind, path in arrows] or [
        _Idea("", None, None)
    ]


def _repeats(plan: Sequence[Move], other: Sequence[Move]) -> bool:
    main = _ideas(plan)[0]
    return any(
        main[:2] == idea[:2] and (main.end is None or distance(plan[0].tables, main.end, idea.end) < APART)
        for idea in _ideas(other)
    )


def most_different(plans: Iterable[tuple[int, list[Move]]], count: int) -> list[tuple[int, list[Move]]]:
    """The first numbered plan, and the next ones with ideas of their own. Failing that, other words will do."""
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
