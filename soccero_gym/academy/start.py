"""From the table `[position]` of a scenario file to the state that its episodes start from."""

from typing import Annotated, Any, Literal

from pydantic import Field

from soccero_gym.engine import events, names
from soccero_gym.engine.moves import NO_MOVE, move
from soccero_gym.errors import InputError
from soccero_gym.files import AnyCase, Model, Whole
from soccero_gym.position import Count, state_from
from soccero_gym.rules import Board, Rules
from soccero_gym.rules.compile import tables_of

Point = tuple[Whole, Whole]
Team = Annotated[tuple[Point, ...], Field(max_length=names.MAX_TEAM)]
Restart = Literal["kick_off", "goal_kick", "corner", "throw_in", "direct", "indirect", "penalty"]

_SIDES = ("home", "away")
_SPOT_BY_RULE = ("kick_off", "goal_kick", "corner", "penalty")


class Start(Model):
    """Points are [x, y] in the board's frame. Teams go by shirt, keeper first; shirts left out do not play."""

    home: Team
    away: Team
    ball: Point | None = None
    to_move: Annotated[Literal["home", "away"], AnyCase] = "home"  # whose turn it is
    phase: Annotated[Literal["declare", "header"], AnyCase] = "declare"
    restart: Annotated[Restart, AnyCase] | None = None  # it begins as if just awarded
    score: tuple[Count, Count] = (0, 0)
    carry_count: Count = 0
    possession_count: Count = 0

    def state(self, rules: Rules, turns: int) -> Any:
        """A `State` record with this many turns left in the second half, or an `InputError` with the reason."""
        players = [_squares(rules.board, side, getattr(self, side)) for side in _SIDES]
        ball, side = self._ball(rules.board), _SIDES.index(self.to_move)
        if self.restart and (self.carry_count or self.possession_count or self.phase != "declare"):
            raise InputError("a restart sets phase, carry_count and possession_count itself, so leave them out")
        position = {
            "players": players,
            "ball": players[side][0] if self.restart else ball,
            "to_move": side,
            "half": 2,
            "turn": rules.turns_per_half - turns,
            **self.model_dump(include={"phase", "score", "carry_count", "possession_count"}),
        }
        state = state_from(rules, position)
        if self.restart:
            _award(state, rules, names.RESTARTS.index(self.restart), ball)
        return state

    def _ball(self, board: Board) -> int:
        if self.restart in _SPOT_BY_RULE:
            if self.ball is not None:
                raise InputError(f"the rules place the ball at a {self.restart}, so leave out ball")
            return names.NOWHERE
        if self.ball is None:
            raise InputError("ball is missing")
        x, y = self.ball
        if self.restart != "throw_in":
            return _square(board, "the ball", self.ball)
        if x not in (0, board.width - 1) or not 1 <= y <= board.pitch_length:
            wanted = f"x 0 or {board.width - 1}, y 1-{board.pitch_length}"
            raise InputError(f"impossible position: a throw-in is taken from a side line ({wanted}), not [{x}, {y}]")
        return board.square(x, y)


def _square(board: Board, what: str, point: Point) -> int:
    x, y = point
    if not (1 <= x <= board.pitch_width and 1 <= y <= board.pitch_length):
        pitch = f"x 1-{board.pitch_width}, y 1-{board.pitch_length}"
        raise InputError(f"impossible position: {what} at [{x}, {y}] is off the pitch ({pitch})")
    return board.square(x, y)


def _squares(board: Board, side: str, team: Team) -> list[int | None]:
    if not 2 <= len(team) <= board.players:
        raise InputError(f"{side} needs from 2 to {board.players} players, keeper first, not {len(team)}")
    squares = [_square(board, f"{side}'s shirt {shirt}", point) for shirt, point in enumerate(team)]
    return [*squares, *[None] * (board.players - len(team))]


def _award(state: Any, rules: Rules, restart: int, spot: int) -> None:
    """As if the turn before had just ended with this restart, so that the engine sets it up."""
    state.turn -= 1
    state.phase, state.next_side, state.next_restart, state.next_spot = names.TURN_OVER, state.to_move, restart, spot
    move(state, tables_of(rules), NO_MOVE)
    if state.rolled:
        raise InputError("penalty_chart without set_pieces settles this penalty before anyone decides anything")
    state.events &= ~events.TURN_END
