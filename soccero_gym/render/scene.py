"""What a picture shows: a position, and the traces of the moves that led to it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from soccero_gym.engine import names
from soccero_gym.game import Game
from soccero_gym.render.commentary import commentary
from soccero_gym.render.moves import Move, Roll

DEFAULT_NAMES = ("Home", "Away")


class Figure(NamedTuple):
    """A player on the board."""

    side: int
    shirt: int
    square: int
    booked: bool
    barred: bool  # he would be whistled if he gained the ball
    running: bool


@dataclass(frozen=True)
class Scene:
    """Squares are in the board's frame. The traces stay until something else moves in a later turn."""

    game: Game
    names: Sequence[str] = DEFAULT_NAMES
    routes: tuple[tuple[int, ...], ...] = ()  # of the ball
    runs: tuple[tuple[int, int], ...] = ()
    rolls: tuple[Roll, ...] = ()
    caption: str = ""
    scorer: int | None = None  # the side that has just scored
    stale: bool = False  # the traces are from a turn that has ended
    motion: tuple[Move, float] | None = None  # a move to show under way, and how much of it is done

    @classmethod
    def of(cls, game: Game, team_names: Sequence[str] = DEFAULT_NAMES) -> Self:
        """Of a position whose history is unknown."""
        dice = () if "shootout" in game.last_events else tuple(game.last_dice)
        return cls(game, team_names, rolls=(Roll("Dice", dice),) if dice else ())

    def after(self, move: Move) -> Self:
        moved = bool(move.route or move.run) or move.before.phase in ("taker", "lift", "place")
        lined_up = "kick_off" in move.before.last_events or ("half_time" in move.events and move.scorer is None)
        routes, runs = ((), ()) if lined_up or (moved and self.stale) else (self.routes, self.runs)
        if "kick_off" not in move.events:
            runs += (move.run,) if move.run else ()
        if "half_time" not in move.events or move.scorer is not None:
            routes += (move.route,) if move.route else ()
        remarks = commentary(move)
        return replace(
            self,
            game=move.after,
            routes=routes,
            runs=() if "kick_off" in move.events else runs,
            rolls=(*self.rolls[:1], *move.rolls) if move.button == "KICK" else move.rolls or self.rolls,
            caption=". ".join(remark.text for remark in remarks) or self.caption,
            scorer=move.scorer,
            stale="turn_end" in move.events or (self.stale and not moved),
        )


def figures(game: Game) -> list[Figure]:
    state = game.record
    barred, yellow, runner = int(state["barred"]), state["yellow"].tolist(), int(state["runner"])
    return [
        Figure(*divmod(player, names.MAX_TEAM), square, yellow[player] > 0, barred >> player & 1 > 0, player == runner)
        for player, square in enumerate(state["square"].tolist())
        if square >= 0
    ]


def legal_squares(game: Game) -> list[int]:
    squares = game.rules.board.squares
    return sorted(squares - 1 - each if game.to_move else each for each in game.legal_actions() if each < squares)


def cards(game: Game, side: int) -> tuple[int, int]:
    """The side's yellow cards, and its players who have been sent off."""
    team = slice(names.MAX_TEAM * side, names.MAX_TEAM * side + game.rules.board.players)
    return int(game.record["yellow"][team].sum()), int((game.record["square"][team] == names.SENT_OFF).sum())


def progress(game: Game) -> float:
    """How much of the match has been played, from 0 to 1."""
    turns = game.rules.turns_per_half
    return (int(game.record["half"]) - 1 + min(int(game.record["turn"]), turns) / turns) / 2
