"""A state as plain data, and back, with every check that the engine relies on."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from soccero_gym.engine import names
from soccero_gym.engine.moves import NO_MOVE, move
from soccero_gym.engine.running import has_destination
from soccero_gym.errors import InputError
from soccero_gym.files import Model, Switch, Whole
from soccero_gym.rules import Rules
from soccero_gym.rules.compile import as_set, blank_state, tables_of
from soccero_gym.rules.settings import MAX_TURNS

Side = Annotated[Whole, Field(ge=0, le=1)]
Count = Annotated[Whole, Field(ge=0, le=2 * MAX_TURNS + 2)]
Shirt = Annotated[Whole, Field(ge=0, lt=names.MAX_TEAM)]
Square = Annotated[Whole, Field(ge=0, lt=names.MAX_SQUARES)]
Kicks = Annotated[Whole, Field(ge=0, le=30)]

_COUNTS = ("half", "turn", "points", "carry_count", "possession_count", "headers", "retakes")
_FLAGS = ("spent", "carried", "left_ball", "may_bend", "in_air")
_SPECTATORS = (
    "phase",
    "to_move",
    "half",
    "turn",
    "score",
    "points",
    "restart",
    "ball",
    "players",
    "yellow",
    "shootout",
)
_RESTARTS_BY_PHASE: dict[str, Any] = {
    "declare": set(names.RESTARTS) - {"throw_in"},
    "aim": set(names.RESTARTS),
    "spot": {"goal_kick", "corner", "direct", "indirect"},
    "taker": {"corner", "throw_in", "direct", "indirect", "penalty"},
    "lift": set(names.RESTARTS) - {None, "kick_off"},
    "place": set(names.RESTARTS) - {None, "kick_off"},
}


class Position(Model):
    """All that the rules remember. Only `players` and `ball` must be given; squares are in the board's frame."""

    players: tuple[tuple[Square | None, ...], tuple[Square | None, ...]]  # None: sent off, unless in taken_off
    ball: Square | None
    phase: Literal[names.PHASES] = "declare"  # type: ignore[valid-type]
    to_move: Side | None = 0
    half: Annotated[Whole, Field(ge=1, le=2)] = 1
    turn: Count = 0
    score: tuple[Count, Count] = (0, 0)
    points: Annotated[Whole, Field(ge=0, le=12)] = 0
    restart: Literal[names.RESTARTS] = None  # type: ignore[valid-type]
    yellow: tuple[tuple[Count, ...], tuple[Count, ...]] | None = None
    shootout: tuple[Kicks, Kicks] = (0, 0)
    turn_side: Side | None = None  # by default the side to move
    last_side: Side | None = None  # by default the holder's, or else the side to move
    roll: Literal[names.ROLLS] = None  # type: ignore[valid-type]
    runner: Shirt | None = None
    back_pass: Side | None = None
    taken_off: tuple[tuple[Shirt, ...], tuple[Shirt, ...]] = ((), ())
    barred: tuple[tuple[Shirt, ...], tuple[Shirt, ...]] = ((), ())
    placed: tuple[tuple[Shirt, ...], tuple[Shirt, ...]] = ((), ())
    restart_taker: Shirt | None = None  # of the last side
    carry_count: Count = 0
    possession_count: Count = 0
    headers: Count = 0
    retakes: Annotated[Whole, Field(ge=0, le=2)] = 0
    spent: Switch = False
    carried: Switch = False
    left_ball: Switch = False
    may_bend: Switch = False
    in_air: Switch = False

    @classmethod
    def require_whole(cls, data: Any) -> None:
        """A saved game takes no defaults: a missing key there is damage."""
        if missing := [key for key in cls.model_fields if not isinstance(data, dict) or key not in data]:
            raise InputError(f"position.{missing[0]} is missing")


def _unless_negative(number: Any) -> int | None:
    return None if number < 0 else int(number)


def spectators_view(state: Any, players: int) -> dict[str, Any]:
    return {
        "phase": names.PHASES[state["phase"]],
        "to_move": _unless_negative(state["to_move"]),
        "half": int(state["half"]),
        "turn": int(state["turn"]),
        "score": state["score"].tolist(),
        "points": int(state["points"]),
        "restart": names.RESTARTS[state["restart"]],
        "ball": _unless_negative(state["ball"]),
        "players": [list(map(_unless_negative, team)) for team in state["square"].reshape(2, -1)[:, :players].tolist()],
        "yellow": state["yellow"].reshape(2, -1)[:, :players].tolist(),
        "shootout": state["shootout"].tolist(),
    }


def memory(state: Any) -> dict[str, Any]:
    """The keys of `Position` that a spectator's view leaves out."""

    def shirts(players: int) -> list[list[int]]:
        return [[s for s in range(names.MAX_TEAM) if players >> (names.MAX_TEAM * side + s) & 1] for side in (0, 1)]

    def shirt(player: int) -> int | None:
        return None if player == names.NOBODY else int(player) % names.MAX_TEAM

    return {
        **{key: state[key].item() for key in (*_COUNTS, *_FLAGS, "turn_side", "last_side") if key not in _SPECTATORS},
        "roll": names.ROLLS[state["roll"]],
        "runner": shirt(state["runner"]),
        "back_pass": _unless_negative(state["back_pass"]),
        "taken_off": [np.flatnonzero(team == names.TAKEN_OFF).tolist() for team in state["square"].reshape(2, -1)],
        "barred": shirts(int(state["barred"])),
        "placed": shirts(int(state["placed"])),
        "restart_taker": shirt(state["restart_taker"]),
    }


def state_from(rules: Rules, data: Any) -> Any:
    """A `State` record with its legal actions, or an `InputError` that says why the position is impossible."""
    position = Position.checked(data)
    _check_players(position, rules)
    _check_ball(position, rules)
    _check_phase(position, rules)
    _check_roll(position)
    _check_counts(position, rules)
    state = _write(position, rules)
    stuck = position.phase == "run" and not has_destination(state, tables_of(rules), state.runner)
    _require(not stuck, "the runner has no destination")
    move(state, tables_of(rules), NO_MOVE)
    _require(names.PHASES[state.phase] == position.phase, "the kick has no target")
    return state


def _require(condition: object, otherwise: str) -> None:
    if not condition:
        raise InputError(f"impossible position: {otherwise}")


def _turn_side(position: Position) -> int:
    return (position.to_move or 0) if position.turn_side is None else position.turn_side


def _check_players(position: Position, rules: Rules) -> None:
    board, zones = rules.board, rules.board.zones().ravel()
    for team in (*position.players, *(position.yellow or ())):
        _require(len(team) == board.players, f"players and yellow need {board.players} entries a side")
    for shirts in (*position.taken_off, *position.barred, *position.placed):
        _require(all(shirt < board.players for shirt in shirts), f"shirts go up to {board.players - 1}")
    squares = [square for team in position.players for square in team if square is not None]
    _require(len(set(squares)) == len(squares), "two players share a square")
    for side, (team, taken_off) in enumerate(zip(position.players, position.taken_off, strict=True)):
        in_match = [shirt for shirt, square in enumerate(team) if square is not None or shirt in taken_off]
        _require(0 in in_match and len(in_match) >= 2, f"side {side} needs its keeper and a field player")
        for shirt, square in enumerate(team):
            if square is None:
                continue
            who = f"shirt {shirt} of side {side}"
            _require(shirt not in taken_off, f"{who} is both taken off and on the board")
            _require(square < board.squares, f"{who} is off the board")
            zone = zones[board.squares - 1 - square if side else square]
            throws = position.restart == "throw_in" and square == position.ball and side == _turn_side(position)
            _require(throws or not zone & names.BORDER, f"{who} is off the pitch")
            closed = names.FAR_GOAL_AREA | (names.OWN_GOAL_AREA if shirt else 0)
            _require(not zone & closed, f"{who} is in a goal area that is not his to enter")


def _check_ball(position: Position, rules: Rules) -> None:
    board = rules.board
    _require((position.ball is None) == (position.phase == "spot"), "the ball is off the board in phase spot, only")
    if position.ball is None:
        return
    _require(position.ball < board.squares, "the ball is off the board")
    x, y = board.coordinates(position.ball)
    zone = board.zones()[y, x]
    if position.restart == "throw_in":
        _require(zone & names.BORDER and 1 <= y <= board.pitch_length, "a throw-in is taken from a side line")
    else:
        _require(position.phase == "over" or not zone & names.BORDER, "the ball is off the pitch")
    if position.phase == "taker":
        _require(not zone & (names.OWN_GOAL_AREA | names.FAR_GOAL_AREA), "no taker is chosen in a goal area")
    elif position.phase in ("aim", "header") or position.restart:
        _require(
            position.ball in position.players[_turn_side(position)], "the side whose turn it is must hold the ball"
        )


def _check_phase(position: Position, rules: Rules) -> None:
    phase, mover, restart = position.phase, position.to_move, position.restart
    _require((mover is None) == (phase == "over"), "to_move is None in phase over, only")
    _require(restart in _RESTARTS_BY_PHASE.get(phase, {None}), f"there is no phase {phase} when restart is {restart}")
    quick = restart in (None, "kick_off", "penalty") and phase not in ("spot", "taker", "lift", "place")
    _require(quick or rules.set_pieces, f"phase {phase} of a {restart} needs set_pieces")
    _require(phase != "header" or rules.headers, "phase header needs headers")
    if phase not in ("over", "lift", "place"):
        defender_chooses = phase == "spot" and restart == "corner"
        _require((mover != _turn_side(position)) == defender_chooses, "to_move and turn_side do not fit the phase")
    for side, taken_off in enumerate(position.taken_off):
        if side == mover and phase == "place":
            _require(taken_off, "phase place needs a player in taken_off")
        elif not (phase in ("lift", "place") and mover == _turn_side(position) != side):
            _require(not taken_off, f"side {side} can have nobody taken off in this phase")
    _require((position.runner is not None) == (phase == "run"), "there is a runner in phase run, only")
    if position.runner is not None:
        team = position.players[mover or 0]
        _require(position.runner < len(team) and team[position.runner] is not None, "the runner is not on the board")


def _check_roll(position: Position) -> None:
    rolled = position.phase in ("select", "run", "aim")
    fits = (position.points > 0) == (position.roll is not None) == rolled
    _require(fits, "points and roll are set in phases select, run and aim, only")
    if position.phase == "aim":
        _require((position.roll == "throw") == (position.restart == "throw_in"), "a throw belongs to a throw-in")
    elif rolled:
        _require(position.roll in ("one_die", "two_dice"), "players run on one_die or two_dice")


def _check_counts(position: Position, rules: Rules) -> None:
    overtime = 1 if position.phase == "over" else 0 if position.restart or position.roll or position.headers else -1
    _require(position.turn <= rules.turns_per_half + overtime, f"a half has {rules.turns_per_half} turns")
    for key, limit in (
        ("carry_count", "carry_turns"),
        ("possession_count", "possession_turns"),
        ("headers", "max_headers"),
    ):
        _require(getattr(position, key) <= getattr(rules, limit), f"{key} is more than {limit}")
    level = position.phase == "over" and position.score[0] == position.score[1]
    _require(level or not any(position.shootout), "a shoot-out follows only a level match")


def _write(position: Position, rules: Rules) -> Any:
    def players(shirts: tuple[tuple[int, ...], ...]) -> int:
        return sum({1 << (names.MAX_TEAM * side + shirt) for side in (0, 1) for shirt in shirts[side]})

    state, size = blank_state(rules), rules.board.players
    for key in (*_COUNTS, *_FLAGS, "score", "shootout"):
        state[key] = getattr(position, key)
    state.phase = names.PHASES.index(position.phase)
    state.restart = names.RESTARTS.index(position.restart)
    state.roll = names.ROLLS.index(position.roll)
    state.turn_side = state.last_side = _turn_side(position)
    for side, team in enumerate(position.players):
        squares = state.square.reshape(2, -1)[side]
        squares[:size] = [names.SENT_OFF if square is None else square for square in team]
        squares[list(position.taken_off[side])] = names.TAKEN_OFF
        state.occupied[:, side] = as_set(np.isin(np.arange(rules.board.squares), squares))
        if position.ball is not None and position.ball in team:
            state.last_side = side
    for key, otherwise in (("to_move", -1), ("ball", -1), ("back_pass", -1), ("last_side", state.last_side)):
        state[key] = otherwise if getattr(position, key) is None else getattr(position, key)
    for key, side in (("runner", state.to_move), ("restart_taker", state.last_side)):
        if getattr(position, key) is not None:
            state[key] = names.MAX_TEAM * side + getattr(position, key)
    state.yellow.reshape(2, -1)[:, :size] = position.yellow or 0
    state.barred, state.placed = players(position.barred), players(position.placed)
    return state
