"""Importing this module registers the OpenSpiel game `python_soccero`, in which every die is a chance node."""

# ruff: noqa: E402 (says what to install before it imports)

import base64
import json
import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from soccero_gym.errors import IllegalActionError, InputError, one_of, require_extra, shown, whole_number

require_extra("openspiel", "pyspiel")

import pyspiel
from open_spiel.python.observation import IIGObserverForPublicInfoGame

from soccero_gym.compiling import Array, kernel
from soccero_gym.engine.actions import is_legal, list_legal
from soccero_gym.engine.moves import move
from soccero_gym.engine.names import BUTTONS, NOBODY
from soccero_gym.engine.penalties import MOST_KICKS
from soccero_gym.engine.state import STATE
from soccero_gym.game import Game, checked_action
from soccero_gym.observations.kinds import OBSERVATIONS, byte_rows, kind_number, observation_space, observe_into
from soccero_gym.observations.threats import MOST_POINTS
from soccero_gym.rules import Rules
from soccero_gym.rules.compile import tables_of
from soccero_gym.rules.settings import MAX_TURNS
from soccero_gym.seeds import checked_seed
from soccero_gym.states import stack

__all__ = ["SocceroGame", "SocceroState"]

_CHANCE, _TERMINAL, _REFUSED = int(pyspiel.PlayerId.CHANCE), int(pyspiel.PlayerId.TERMINAL), -100
_WRITTEN_OUT = "rules:"  # begins a parameter that holds the rules themselves, and not their name
_FACES = 6
_DEFAULTS = {"rules": "basic", "turns_per_half": 0, "observation": "vector"}  # 0 keeps the rules' own length
_TYPE = pyspiel.GameType(
    short_name="python_soccero",
    long_name="Python Soccero",
    dynamics=pyspiel.GameType.Dynamics.SEQUENTIAL,
    chance_mode=pyspiel.GameType.ChanceMode.EXPLICIT_STOCHASTIC,
    information=pyspiel.GameType.Information.PERFECT_INFORMATION,
    utility=pyspiel.GameType.Utility.ZERO_SUM,
    reward_model=pyspiel.GameType.RewardModel.TERMINAL,
    max_num_players=2,
    min_num_players=2,
    provides_information_state_string=True,
    provides_information_state_tensor=False,
    provides_observation_string=True,
    provides_observation_tensor=True,
    parameter_specification=_DEFAULTS,
)


def _longest_match(rules: Rules) -> int:
    """A bound on the decisions of a match. OpenSpiel takes it for a bound on the dice too, so it is both."""
    turns = 2 * (rules.turns_per_half + 1)  # a penalty can add a turn to each half
    running = 1 + 3 * MOST_POINTS  # declare; then select, LEAVE and run for every point
    free_moves = 2 * (2 * rules.board.players + 1)  # each side lifts and places everyone, then DONE
    # HANDS, spot and taker; a declaration and two retakes; the kick; HEAD and aim for every header.
    kicking = 3 + free_moves + 3 + 1 + 2 * rules.max_headers
    dice = 3 * 3 + rules.max_headers + 3  # three kicks, the headers, the keeper and the goal review
    return max(turns * max(running, kicking), turns * dice + 2 * 2 * MOST_KICKS)


@kernel
def _try_move(before: Array, after: Array, tables_array: Array, action: int, faces: bytes) -> int:
    """The player who acts next: _CHANCE if these faces were not enough, and _REFUSED if the action is illegal."""
    tables = tables_array[0]
    if not 0 <= action < tables.squares + len(BUTTONS) or not is_legal(before[0], action):
        return _REFUSED
    after[0] = before[0]
    state = after[0]
    for die in range(len(faces)):
        state.faces[die] = faces[die]
    state.given = len(faces)
    move(state, tables, action)
    if state.rolled > len(faces):
        return _CHANCE
    return _TERMINAL if state.to_move == NOBODY else state.to_move


@kernel
def _list_legal(states: Array, tables_array: Array, actions: Array) -> int:
    return list_legal(states[0], tables_array[0], actions)


@kernel
def _observe(states: Array, tables_array: Array, side: int, kind: int, rows: Array) -> None:
    observe_into(states[0], tables_array[0], side, kind, rows[0])


class _Node:
    """A position, and perhaps an action in it that still waits for dice. Never changed, so clones share it."""

    __slots__ = ("action", "faces", "player", "rules", "states", "tables")

    def __init__(
        self, rules: Rules, tables: Array, states: Array, player: int, action: int | None = None, faces: bytes = b""
    ) -> None:
        self.rules = rules
        self.tables = tables
        self.states = states  # an array of one record, which a kernel unpacks faster than the record itself
        self.player = player
        self.action = action
        self.faces = faces

    @property
    def game(self) -> Game:
        """For reading only."""
        return Game.wrap(self.rules, self.states.view(np.uint8))

    def after(self, action: int, faces: bytes) -> "_Node":
        """The move is tried on a copy, which is kept only if these faces were enough."""
        states = np.empty(1, STATE)
        player = _try_move(self.states, states, self.tables, action, faces)
        if player == _REFUSED:
            raise IllegalActionError(f"action {action} is not legal in phase {self.game.phase}")
        if player == _CHANCE:
            return _Node(self.rules, self.tables, self.states, player, action, faces)
        return _Node(self.rules, self.tables, states, player)

    def __deepcopy__(self, memo: dict[int, Any]) -> "_Node":
        return self

    def __getstate__(self) -> list[Any]:
        return [self.game, self.action, tuple(self.faces)]

    def __setstate__(self, stored: list[Any]) -> None:
        game, self.action, faces = stored
        self.rules = game.rules
        self.tables = tables_of(game.rules).base
        self.states = stack([game])
        self.player = _CHANCE if self.action is not None else _TERMINAL if game.over else game.to_move
        self.faces = bytes(faces)


def _as_parameter(rules: Any) -> Any:
    """OpenSpiel keeps a parameter as text, in which commas, brackets and equals signs have a meaning."""
    if isinstance(rules, Rules):
        return _WRITTEN_OUT + base64.b16encode(json.dumps(rules.to_data()).encode()).decode()
    return os.fspath(rules) if isinstance(rules, os.PathLike) else rules


def _rules_from(parameters: Mapping[str, Any]) -> Rules:
    source = parameters["rules"]
    if isinstance(source, str) and source.startswith(_WRITTEN_OUT):
        try:
            data = json.loads(base64.b16decode(source.removeprefix(_WRITTEN_OUT)))
        except ValueError:
            raise InputError(f"the parameter rules is damaged: {shown(source)}") from None
        source = Rules.from_data(data)
    rules = Rules.load(source)
    return rules.replace(turns_per_half=parameters["turns_per_half"]) if parameters["turns_per_half"] else rules


def _checked_parameters(given: Mapping[str, Any]) -> dict[str, Any]:
    parameters: dict[str, Any] = {**_DEFAULTS, **{one_of("parameter", key, _DEFAULTS): given[key] for key in given}}
    parameters["rules"] = _as_parameter(parameters["rules"])
    parameters["turns_per_half"] = whole_number("turns_per_half", parameters["turns_per_half"], 0, MAX_TURNS)
    return parameters


class SocceroGame(pyspiel.Game):
    """Player 0 is home. Every die is a chance node, and the returns come at full time.

    Args:
        params: "rules", a name or a file; "turns_per_half", where 0 keeps the rules' own; and "observation", which is
            "vector", "grid" or "squares".

    Example:
        >>> game = pyspiel.load_game("python_soccero", {"rules": "five_a_side"})
    """

    def __init__(self, params: Mapping[str, Any] | None = None) -> None:
        parameters = _checked_parameters(params or {})
        rules = _rules_from(parameters)
        self._observation = one_of("observation", parameters["observation"], OBSERVATIONS)
        self._observer = _Observer(rules, self._observation)
        start = stack([Game(rules, seed=0)])  # no die is ever kept from this seed
        self._kick_off = _Node(rules, tables_of(rules).base, start, player=0)
        info = pyspiel.GameInfo(
            num_distinct_actions=rules.board.actions,
            max_chance_outcomes=_FACES,
            num_players=2,
            min_utility=-1.0,
            max_utility=1.0,
            utility_sum=0.0,
            max_game_length=_longest_match(rules),
        )
        super().__init__(_TYPE, info, parameters)

    @property
    def rules(self) -> Rules:
        """Those that its matches are played under."""
        return self._kick_off.rules

    def new_initial_state(self) -> "SocceroState":
        return SocceroState(self, self._kick_off)

    def make_py_observer(self, iig_obs_type: Any = None, params: dict[str, Any] | None = None) -> Any:
        """What OpenSpiel makes observation tensors and strings with."""
        if params:
            raise InputError(f"the observer takes no parameters, not {shown(params)}")
        if iig_obs_type is not None and (iig_obs_type.perfect_recall or not iig_obs_type.public_info):
            return IIGObserverForPublicInfoGame(iig_obs_type, params)
        return _Observer(self.rules, self._observation)

    def __reduce__(self) -> tuple[Any, ...]:
        """OpenSpiel's own pickling drops the attributes of a game written in Python."""
        return type(self), (self.get_parameters(),)


class SocceroState(pyspiel.State):
    """Actions are those of `Game`. Chance outcomes 0 to 5 are the faces 1 to 6.

    `is_chance_node`, `legal_actions` and `observation_tensor` answer as OpenSpiel's own do. They are
    here for speed, since those would call back into Python several times each.
    """

    def __init__(self, game: SocceroGame, node: _Node) -> None:
        super().__init__(game)
        self._node = node

    def to_game(self, seed: int | None = None) -> Game:
        """The position as a `Game` with fresh dice. At a chance node, it is the one before the action."""
        return self._node.game.clone(checked_seed(seed))

    def current_player(self) -> int:
        return self._node.player

    def is_terminal(self) -> bool:
        return self._node.player == _TERMINAL

    def is_chance_node(self) -> bool:
        return self._node.player == _CHANCE

    def returns(self) -> list[float]:
        winner = self._node.game.winner if self.is_terminal() else None
        return [0.0, 0.0] if winner is None else [-1.0, 1.0] if winner else [1.0, -1.0]

    def chance_outcomes(self) -> list[tuple[int, float]]:
        return [(outcome, 1 / _FACES) for outcome in range(_FACES)] if self.is_chance_node() else []

    def legal_actions(self, player: int | None = None) -> list[int]:
        mover = self._node.player
        if mover >= 0 and (player is None or player == mover):
            return self._legal_actions(mover)
        return super().legal_actions() if player is None else super().legal_actions(player)

    def _legal_actions(self, player: int) -> list[int]:
        node = self._node
        actions = np.empty(node.rules.board.actions, np.int64)
        return actions[: _list_legal(node.states, node.tables, actions)].tolist()

    def observation_tensor(self, player: int | None = None) -> list[float]:
        side = self._node.player if player is None else player
        return self.get_game()._observer.tensor_of(self._node, side).tolist()

    def _apply_action(self, action: int) -> None:
        node = self._node
        if node.action is None:
            self._node = node.after(action, b"")
        elif 0 <= action < _FACES:
            self._node = node.after(node.action, node.faces + bytes([action + 1]))
        else:
            raise IllegalActionError(f"a die's outcomes are 0 to {_FACES - 1}, not {action}")

    def _action_to_string(self, player: int, action: int) -> str:
        board = self._node.rules.board
        if player == _CHANCE:
            return f"die {whole_number('the outcome of a die', action, 0, _FACES - 1) + 1}"
        action = checked_action(action, board.actions)
        return BUTTONS[action - board.squares] if action >= board.squares else str(board.coordinates(action))

    def __str__(self) -> str:
        """Everything that the rules remember, since OpenSpiel's solvers use this text as a state's key."""
        node, game = self._node, self._node.game
        waiting = {} if node.action is None else {"action": node.action, "dice": list(node.faces)}
        return json.dumps({**game.position(), **game.memory(), **waiting}, separators=(",", ":"))


class _Observer:
    """The environments' observation, in the frame of the player who looks."""

    def __init__(self, rules: Rules, kind: str) -> None:
        space = observation_space(rules.board, kind)
        self._kind = kind_number(kind)
        self._dtype = space.dtype
        self.tensor = np.zeros(int(np.prod(space.shape)), np.float32)
        self.dict = {"observation": self.tensor.reshape(space.shape)}

    def tensor_of(self, node: _Node, player: int) -> Array:
        if player != 0 and player != 1:
            raise _NoSuchPlayerError(f"only players 0 and 1 have an observation, not {shown(player)}")
        observation = np.empty((1, len(self.tensor)), self._dtype)
        _observe(node.states, node.tables, int(player), self._kind, byte_rows(observation))
        return observation[0].astype(np.float32, copy=False)

    def set_from(self, state: SocceroState, player: int) -> None:
        self.tensor[:] = self.tensor_of(state._node, player)

    def string_from(self, state: SocceroState, player: int) -> str:
        return str(state)


class _NoSuchPlayerError(InputError, pyspiel.SpielError):
    """OpenSpiel's own games raise the second."""


pyspiel.register_game(_TYPE, SocceroGame)
