"""The lines that the coach weighs, and which of them really differ."""

from collections.abc import Iterable, Sequence

import numpy as np

from soccero_agents.analysis.coaching.sentences import sentence
from soccero_agents.analysis.coaching.steps import kind_of_step, paths_of
from soccero_gym import Game
from soccero_gym.render.moves import Move
from soccero_gym.toolkit import distance, holds_ball, in_frame, tables_of

MOST_SQUARES = 40  # empty ones, tried as a first action
APART = 3  # squares: places nearer than this count as one
WITH_THE_BALL = ("dribble", "fetch", "tackle", "pass", "clear", "shot")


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
