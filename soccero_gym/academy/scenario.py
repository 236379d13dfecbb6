"""`Scenario`, and its file format."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, Strict, model_validator

from soccero_gym.compiling import Array
from soccero_gym.engine import events, names
from soccero_gym.engine.moves import NO_MOVE, move
from soccero_gym.engine.names import HOME, SPOT, TAKER
from soccero_gym.errors import InputError, shown
from soccero_gym.files import (
    AnyCase,
    AnyPath,
    Model,
    Switch,
    Whole,
    check_format,
    locate,
    plain_name,
    read_toml,
    reading,
)
from soccero_gym.game import Game
from soccero_gym.managers import ManagerSpec, built_in_names
from soccero_gym.position import Count as PositionCount
from soccero_gym.position import state_from
from soccero_gym.rewards import AIMS, ENDING
from soccero_gym.rules import Board, Rules
from soccero_gym.rules.compile import tables_of
from soccero_gym.rules.settings import Count, Turns
from soccero_gym.seeds import checked_seed

# The table [position]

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
    score: tuple[PositionCount, PositionCount] = (0, 0)
    carry_count: PositionCount = 0
    possession_count: PositionCount = 0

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


# The table [end], which `rewards.judge` judges


class End(Model):
    """The table `[end]` of a scenario file."""

    success: Annotated[Literal["goal", "ball", "win", "win_or_draw"], AnyCase]
    turns: Turns  # to full time, counting both sides'
    keep_ball: Switch = False  # losing the ball is failure
    headers: Count = 0  # a goal is success only after this many headers in its turn

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.headers and self.success != "goal":
            raise ValueError('headers needs success = "goal"')
        if self.keep_ball and self.success == "ball":
            raise ValueError('keep_ball cannot go with success = "ball", which starts without it')
        return self

    def record(self) -> Array:
        """An array of one `Ending`."""
        ending = np.zeros(1, ENDING)
        ending["aim"], ending["keep_ball"], ending["headers"] = AIMS.index(self.success), self.keep_ball, self.headers
        return ending


# The file

FORMAT, VERSION = "soccero-scenario", 1

Text = Annotated[str, Strict(), Field(max_length=4096)]


class _File(Model):
    format: str
    version: int
    description: Text = ""
    rules: Any
    opponent: Text
    position: Start
    end: End


@dataclass(frozen=True)
class Scenario:
    """A position, rules, an opponent and an end condition. Make one with `load`.

    Example:
        >>> Scenario.load("empty_goal").game().phase
        'declare'
    """

    name: str
    description: str
    rules: Rules
    opponent: str  # a built-in name, or the path of a saved manager
    end: End
    start: bytes = field(repr=False)  # the engine's `State`, apart from its dice
    path: Path | None = field(default=None, repr=False, compare=False)  # that it was loaded from

    @classmethod
    def load(cls, source: "Scenario | AnyPath") -> "Scenario":
        """A scenario as it is, a shipped one by name, or a file."""
        if isinstance(source, Scenario):
            return source
        if not isinstance(source, str | os.PathLike):
            raise InputError(f"scenario must be a name or the path of a scenario file, not {shown(source)}")
        path = locate("scenario", "scenarios", source)
        table = read_toml(path)
        with reading(path):
            _check_heading(table)
            file = _File.checked(table)
            rules = _rules(file.rules, path)
            start = _start(file, rules).tobytes()
            opponent = _opponent(file.opponent, rules, path)
            return cls(path.stem, file.description.strip(), rules, opponent, file.end, start, path.absolute())

    def file(self) -> Path | None:
        """The file that it was loaded from, if that still gives this scenario."""
        try:
            return self.path if self.path is not None and Scenario.load(self.path) == self else None
        except InputError:
            return None

    def game(self, seed: int | None = None) -> Game:
        """The starting position as a `Game`. It plays to full time, and knows nothing of the end condition."""
        return Game.wrap(self.rules, bytearray(self.start)).clone(checked_seed(seed))


def _check_heading(table: dict[str, Any]) -> None:
    if plain_name(str(table.get("format"))) != plain_name(FORMAT) or type(table.get("version")) is not int:
        raise InputError(f'not a scenario: it must begin with the lines format = "{FORMAT}" and version = {VERSION}')
    check_format({**table, "format": FORMAT}, FORMAT, VERSION)


def _rules(given: Any, path: Path) -> Rules:
    with reading("rules"):
        return Rules.from_table(given, path) if isinstance(given, dict) else Rules.load(given, path)


def _opponent(given: str, rules: Rules, path: Path) -> str:
    """Only a built-in name or a path: a file cannot name code to run."""
    name = given.strip().lower()
    is_built_in = name.partition("+")[0] in built_in_names()
    with reading("opponent"):
        spec = ManagerSpec.of(
            name if is_built_in else given.strip().replace("\\", "/"), rules, folder=path.parent, code=False
        )
    return name if is_built_in else str(Path(spec.target).absolute()) + (f"+{spec.variant}" if spec.variant else "")


def _start(file: _File, rules: Rules) -> Any:
    end = file.end
    if end.turns > rules.turns_per_half:
        raise InputError(f"end.turns is {end.turns}, but a half has {rules.turns_per_half}: raise rules.turns_per_half")
    if end.headers > (most := rules.max_headers if rules.headers else 0):
        raise InputError(f"end.headers is {end.headers}, but these rules allow {most} in a turn")
    with reading("position"):
        state = file.position.state(rules, end.turns)
    if state.turn_side != HOME and state.phase not in (SPOT, TAKER):
        raise InputError("position: away may start only with a set piece, or it could end the episode before home acts")
    if end.success == "ball" and state.last_side == HOME:
        raise InputError('end.success is "ball", but home has it already: put the ball on an away player')
    if end.keep_ball and state.last_side != HOME:
        raise InputError("end.keep_ball is true, but away starts with the ball")
    return state
