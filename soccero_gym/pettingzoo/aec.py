"""One match with an agent on each side, in PettingZoo's turn-based interface."""

import copy
import warnings
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from soccero_gym.compiling import Array, kernel
from soccero_gym.engine.names import HOME
from soccero_gym.engine.state import State
from soccero_gym.engine.tables import Tables
from soccero_gym.envs.arguments import (
    is_strict,
    positions_in,
    refusing_unknown,
    reset_options,
    true_or_false,
)
from soccero_gym.envs.attributes import Fixed, FixedSettings
from soccero_gym.errors import one_of
from soccero_gym.files import AnyPath
from soccero_gym.game import Game, checked_action
from soccero_gym.observations import OBSERVATIONS
from soccero_gym.observations.kinds import observation_space
from soccero_gym.render import RENDER_METADATA, Renderer
from soccero_gym.rewards import GOALS, OUTCOME, REWARDS, standing
from soccero_gym.rules import Rules
from soccero_gym.rules.compile import tables_of
from soccero_gym.seeds import checked_seed, stream_from
from soccero_gym.states import as_bytes
from soccero_gym.wrappers import with_mask

AGENTS = ("home", "away")


@kernel
def _home_standing(state: State, tables: Tables, reward: int) -> float:
    return standing(state, tables, HOME, reward)


class SocceroAECEnv(FixedSettings, AECEnv[str, dict[str, Array], Any]):
    """An agent may act several times running. Each sees the match in its own frame.

    Args:
        rules: A `Rules`, a shipped name or a file.
        observation: "vector", "grid" or "squares". An agent gets it as `{"observation", "action_mask"}`.
        reward: "goals", "outcome" or "shaped". The two agents' rewards sum to zero.
        illegal_action: "foul" has the referee punish it, and "raise" raises `IllegalActionError`.
        skip_forced: Play the decisions that have one legal action without asking.
        render_mode: "ansi", "rgb_array" or "human".
    """

    metadata = {"name": "soccero_v0", "is_parallelizable": False, **RENDER_METADATA}  # noqa: RUF012 (read from the class)

    rules = Fixed()
    game: Game  # the match itself, from the first reset

    @refusing_unknown()
    def __init__(
        self,
        rules: Rules | AnyPath = "basic",
        *,
        observation: str = "vector",
        reward: str = "goals",
        illegal_action: str = "foul",
        skip_forced: bool = False,
        render_mode: str | None = None,
    ) -> None:
        self._settings = {
            "rules": Rules.load(rules),
            "observation": one_of("observation", observation, OBSERVATIONS),
            "reward": reward,
            "illegal_action": illegal_action,
            "skip_forced": true_or_false("skip_forced", skip_forced),
        }
        self.metadata = copy.deepcopy(self.metadata)
        self._renderer = Renderer(render_mode, self)
        self.possible_agents = list(AGENTS)
        board = self.rules.board
        self.state_space = observation_space(board, observation)
        self.observation_spaces = {a: with_mask(observation_space(board, observation), board.actions) for a in AGENTS}
        self.action_spaces = {agent: spaces.Discrete(board.actions) for agent in AGENTS}
        self._reward = REWARDS.index(one_of("reward", reward, REWARDS))
        self._strict = is_strict(illegal_action)
        self._next_seed = checked_seed(None)
        self._warned = False

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[one_of("agent", agent, AGENTS)]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[one_of("agent", agent, AGENTS)]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """The dice are those of `Game(rules, seed)`. The option "game" gives a position to start from."""
        known = {"game": reset_options(options, ("game",)).get("game")}
        positions = positions_in(known, [self.rules], np.arange(1), 1)
        seed = self._next_seed if seed is None else checked_seed(seed)
        self._next_seed = stream_from(seed, "next match")
        start = Game(self.rules) if positions is None else Game.wrap(self.rules, as_bytes(positions.states)[0])
        self.game = start.clone(seed)
        self.agents = list(AGENTS)
        self.rewards, self._cumulative_rewards = dict.fromkeys(AGENTS, 0.0), dict.fromkeys(AGENTS, 0.0)
        self.truncations = dict.fromkeys(AGENTS, False)
        self._paid = 0.0 if self._reward == OUTCOME else self._standing(GOALS)  # to home; earlier goals earn nothing
        self._report(offender=None)

    def step(self, action: Any) -> None:
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        was_legal = self._play(action)
        while self.skip_forced and len(forced := self.game.legal_actions()) == 1:
            self.game.step(forced[0])
        now = self._standing(self._reward)
        self.rewards, self._paid = {"home": now - self._paid, "away": self._paid - now}, now
        self._cumulative_rewards[agent] = 0.0
        self._accumulate_rewards()
        self._report(offender=None if was_legal else agent)

    def _standing(self, reward: int) -> float:
        return float(_home_standing(self.game.record, tables_of(self.rules), reward))

    def _play(self, action: Any) -> bool:
        number = checked_action(action, self.rules.board.actions)
        if self._strict or self.game.action_mask()[number]:
            self.game.step(number)
            return True
        if not self._warned:
            self._warned = True
            warnings.warn("An illegal action was punished as a foul. Choose from the 'action_mask'.", stacklevel=3)
        self.game.infringe(number)
        return False

    def _report(self, offender: str | None) -> None:
        game = self.game
        self.agent_selection = AGENTS[game.to_move or HOME]
        self.terminations = dict.fromkeys(AGENTS, game.over)
        self.infos = {
            agent: {
                "illegal_action": agent == offender,
                "score": (game.score[side], game.score[1 - side]),
                "goals_for": game.score[side],
                "goals_against": game.score[1 - side],
                "outcome": 0 if game.winner is None else 1 if game.winner == side else -1,
            }
            for side, agent in enumerate(AGENTS)
        }
        if self.render_mode == "human":
            self.render()

    def observe(self, agent: str) -> dict[str, Array]:
        """The mask is all zero unless the agent is to move."""
        side = AGENTS.index(one_of("agent", agent, AGENTS))
        mask = self.game.action_mask() & (self.game.to_move == side)
        return {"observation": self._view(side), "action_mask": mask.view(np.int8)}

    def state(self) -> Array:
        """Home's observation. Nothing is hidden from either side, so it is the whole state."""
        return self._view(HOME)

    def _view(self, side: int) -> Array:
        return self.game.observation(self.observation, side)

    @property
    def render_mode(self) -> str | None:
        """As in the Gymnasium environments."""
        return self._renderer.mode

    @render_mode.setter
    def render_mode(self, mode: str | None) -> None:
        renderer = Renderer(mode, self)
        self._renderer.close()
        self._renderer = renderer

    def render(self) -> Any:
        return self._renderer.render(self.game)

    def close(self) -> None:
        self._renderer.close()
