"""Importing this module registers the OpenSpiel game `python_soccero`, in which every die is a chance node."""

# ruff: noqa: E402 (says what to install before it imports)

import json
from dataclasses import dataclass
from typing import Any

import numpy as np

from soccero_gym.errors import IllegalActionError, InputError, require_extra, shown

require_extra("openspiel", "pyspiel")

import pyspiel
from open_spiel.python.observation import IIGObserverForPublicInfoGame

from soccero_gym.engine.moves import move
from soccero_gym.engine.names import BUTTONS
from soccero_gym.engine.penalties import MOST_KICKS
from soccero_gym.game import Game
from soccero_gym.observations.kinds import observation_shape, observe
from soccero_gym.observations.threats import MOST_POINTS
from soccero_gym.rules import Rules
from soccero_gym.rules.compile import tables_of
from soccero_gym.seeds import checked_seed
from soccero_gym.states import stack

__all__ = ["SocceroGame", "SocceroState"]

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


@dataclass(frozen=True, slots=True)
class _Node:
    """A position, and perhaps an action in it that still waits for dice. Never changed, so clones share it."""

    game: Game
    action: int | None = None
    faces: tuple[int, ...] = ()

    def after(self, action: int, faces: tuple[int, ...]) -> "_Node":
        """The move is tried on a copy, which is kept only if these faces were enough."""
        game = self.game.clone()
        game.record["faces"][: len(faces)], game.record["given"] = faces, len(faces)
        move(game.record, tables_of(game.rules), action)
        return _Node(self.game, action, faces) if game.record["rolled"] > len(faces) else _Node(game)

    def __deepcopy__(self, memo: dict[int, Any]) -> "_Node":
        return self


class SocceroGame(pyspiel.Game):
    """Player 0 is home. docs/integrations.md describes the parameters."""

    def __init__(self, params: dict[str, Any] | None = None) -> None:
        given: dict[str, Any] = {**_DEFAULTS, **(params or {})}
        rules = Rules.load(given["rules"])
        self.rules = rules.replace(turns_per_half=given["turns_per_half"]) if given["turns_per_half"] else rules
        self._observation, self._shape = given["observation"], observation_shape(rules.board, given["observation"])
        self._kick_off = _Node(Game(self.rules, seed=0))  # no die is ever kept from this seed
        info = pyspiel.GameInfo(
            num_distinct_actions=rules.board.actions,
            max_chance_outcomes=_FACES,
            num_players=2,
            min_utility=-1.0,
            max_utility=1.0,
            utility_sum=0.0,
            max_game_length=_longest_match(self.rules),
        )
        super().__init__(_TYPE, info, given)

    def new_initial_state(self) -> "SocceroState":
        return SocceroState(self, self._kick_off)

    def make_py_observer(self, iig_obs_type: Any = None, params: dict[str, Any] | None = None) -> Any:
        if iig_obs_type is not None and (iig_obs_type.perfect_recall or not iig_obs_type.public_info):
            return IIGObserverForPublicInfoGame(iig_obs_type, params)
        if params:
            raise InputError(f"the observer takes no parameters, not {shown(params)}")
        return _Observer(self._observation, self._shape)

    def __reduce__(self) -> tuple[Any, ...]:
        """OpenSpiel's own pickling drops the attributes of a game written in Python."""
        return type(self), (self.get_parameters(),)


class SocceroState(pyspiel.State):
    """Actions are those of `Game`. Chance outcomes 0 to 5 are the faces 1 to 6."""

    def __init__(self, game: SocceroGame, node: _Node) -> None:
        super().__init__(game)
        self._node = node

    def to_game(self, seed: int | None = None) -> Game:
        """The position as a `Game` with fresh dice. At a chance node, it is the one before the action."""
        return self._node.game.clone(checked_seed(seed))

    def current_player(self) -> int:
        if self._node.action is not None:
            return int(pyspiel.PlayerId.CHANCE)
        side = self._node.game.to_move
        return int(pyspiel.PlayerId.TERMINAL) if side is None else side

    def is_terminal(self) -> bool:
        return self._node.game.over

    def returns(self) -> list[float]:
        winner = self._node.game.winner
        return [0.0, 0.0] if winner is None else [-1.0, 1.0] if winner else [1.0, -1.0]

    def chance_outcomes(self) -> list[tuple[int, float]]:
        return [] if self._node.action is None else [(outcome, 1 / _FACES) for outcome in range(_FACES)]

    def _legal_actions(self, player: int) -> list[int]:
        return self._node.game.legal_actions()

    def _apply_action(self, action: int) -> None:
        node = self._node
        if node.action is not None:
            if not 0 <= action < _FACES:
                raise IllegalActionError(f"a die's outcomes are 0 to {_FACES - 1}, not {action}")
            self._node = node.after(node.action, (*node.faces, action + 1))
        elif action in node.game.legal_actions():
            self._node = node.after(action, ())
        else:
            raise IllegalActionError(f"action {action} is not legal in phase {node.game.phase}")

    def _action_to_string(self, player: int, action: int) -> str:
        board = self._node.game.rules.board
        if player == pyspiel.PlayerId.CHANCE:
            return f"die {action + 1}"
        return BUTTONS[action - board.squares] if action >= board.squares else str(board.coordinates(action))

    def __str__(self) -> str:
        """Everything that the rules remember, since OpenSpiel's solvers use this text as a state's key."""
        node = self._node
        waiting = {} if node.action is None else {"action": node.action, "dice": node.faces}
        return json.dumps({**node.game.position(), **node.game.memory(), **waiting}, separators=(",", ":"))


class _Observer:
    """The environments' observation, in the frame of the player who looks."""

    def __init__(self, kind: str, shape: tuple[int, ...]) -> None:
        self._kind, self.tensor = kind, np.zeros(int(np.prod(shape)), np.float32)
        self.dict = {"observation": self.tensor.reshape(shape)}

    def set_from(self, state: SocceroState, player: int) -> None:
        game = state._node.game
        self.tensor[:] = observe(game.rules, stack([game]), self._kind, np.array([player])).ravel()

    def string_from(self, state: SocceroState, player: int) -> str:
        return str(state)


pyspiel.register_game(_TYPE, SocceroGame)
