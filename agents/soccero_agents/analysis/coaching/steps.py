"""A plan's moves as steps that a page can draw. Squares are in the board's frame."""

from collections.abc import Sequence
from typing import Any

from soccero_gym.render.moves import Move
from soccero_gym.toolkit import FAR_GOAL, in_zone

Step = dict[str, Any]


def kind_of_step(move: Move) -> str:
    if move.action is None:
        return "lapse"
    if move.button:
        return "roll" if move.button in ("ONE", "TWO") else move.button.lower()
    phase = move.before.phase
    if phase == "aim":
        if "shot" in move.events or in_zone(move.tables, move.side, move.square, FAR_GOAL):
            return "shot"
        return "pass" if "pass" in move.events else "clear"
    if phase == "run":
        if move.square == move.origin:
            return "tackle" if "tackle" in move.events else "fetch"
        return "dribble" if "carry" in move.events else "run"
    return "pick" if phase in ("select", "lift") else phase


def paths_of(moves: Sequence[Move]) -> list[list[int]]:
    """The corners of each move's arrow. A player who is placed from off the board has only where he lands."""
    paths = []
    lifted_from = None
    for move in moves:
        phase = move.before.phase
        if move.square < 0 or phase in ("select", "lift"):
            path = []
        elif phase == "aim":
            path = list(move.route)
        elif phase == "run":
            path = [move.before.record["square"][move.before.record["runner"]], move.square]
        elif phase == "taker":
            path = [move.square, move.origin]
        else:
            path = [move.square] if lifted_from is None else [lifted_from, move.square]
        lifted_from = move.square if phase == "lift" else None
        paths.append(list(dict.fromkeys(map(int, path))))
    return paths


def steps_of(moves: Sequence[Move]) -> list[Step]:
    steps: list[Step] = []
    arrows = 0
    certain = True
    for move, path in zip(moves, paths_of(moves), strict=True):
        kind = kind_of_step(move)
        ends = [int(move.square)] * 2 if kind == "pick" else path
        arrows += bool(path)
        steps.append(
            {
                "action": int(move.number),
                "kind": kind,
                "button": move.button,
                "from": ends[0] if len(ends) > 1 else None,
                "to": ends[-1] if ends else None,
                "path": path,
                "number": arrows if path else None,
                "certain": certain,
            }
        )
        certain = certain and not move.after.last_dice
    return steps
