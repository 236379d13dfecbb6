"""Naming a decision and the size of its error."""

from soccero_gym import Game
from soccero_gym.toolkit import HEADED_BALL, KICK, OPEN_PLAY, SHOOT

KINDS = ("rolls", "runs", "kicks", "aims", "free moves", "headers")
GRADES = ((0.06, "blunder"), (0.03, "mistake"), (0.01, "inaccuracy"))  # from that many expected points
GOOD = "good"


def grade(error: float) -> str:
    return next((name for least, name in GRADES if error >= least), GOOD)


def in_hundred(points: float) -> str:
    """Expected points as people read them."""
    return f"{100 * points:.1f}"


def kind_of(game: Game, *actions: int) -> str:
    """Of a decision between those actions. Whether to shoot or pass at all counts among the kicks."""
    if game.phase in ("spot", "taker", "lift", "place"):
        return "free moves"
    if game.phase == "header" or (game.phase == "aim" and game.record["roll"] == HEADED_BALL):
        return "headers"
    if game.phase == "aim":
        return "aims"
    buttons = {action - game.rules.board.squares for action in actions}
    if buttons & {SHOOT, KICK} or game.record["restart"] != OPEN_PLAY:
        return "kicks"
    return "rolls" if game.phase == "declare" else "runs"
