"""The managers that an ONNX graph makes: a design like our own networks, or one that remembers or plays tactics."""

import copy
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from soccero_agents.core.plans import Scores, legal_scores
from soccero_agents.core.units import Objective
from soccero_agents.managers.networks import GRAPH, Network, Settings, Weights
from soccero_agents.managers.onnx_file import VALUES, Graph, fits_any_board
from soccero_gym import Games, InputError, Rules
from soccero_gym.compiling import Array
from soccero_gym.toolkit import tables_of

RESULT_ALONE = 1.0  # the setting `winning` of a network whose values are expected results


class OwnSettings(Settings):
    """The network sets its own sizes."""

    shared_defaults: ClassVar[dict[str, Any]] = {
        "matches": 512,
        "rollout": 16,
        "learning_rate": 0.003,
        "entropy": 0.01,
        "decay_steps": 2_000_000,
        "discount": 0.96,
        "gae_lambda": 0.93,
        "shaping": 2.0,
        "winning": 0.0,
        "fade_steps": 20_000_000,
    }


class ExportedNetwork(Network):
    """A user's own network as a design. Its weights hold its graph, beside the tensors that training goes on from."""

    def __init__(self, weights: Weights, rules: Rules) -> None:
        super().__init__(weights, rules)
        if GRAPH not in weights:
            raise InputError("its ONNX graph is missing")
        self._graph = Graph(weights[GRAPH].tobytes(), rules)
        if not has_opinion(self._graph):
            raise InputError("a network that remembers or plays tactics can be saved and scored, but not used here")
        self.observation = self._graph.observation
        self.sharpness = self._graph.sharpness
        self.has_values = self._graph.value_name is not None
        self.score(Games.new(rules, 2, seed=0).states, 0, with_values=True)  # a fault shows now, and not in a match

    @classmethod
    def fits_any_board(cls, weights: Weights) -> bool:
        return GRAPH in weights and fits_any_board(weights[GRAPH].tobytes())

    def score(self, states: Array, width: int, with_values: bool) -> Scores:
        games = Games.wrap(self.rules, np.require(states, requirements=["C", "W"]))
        masks = games.action_masks()
        logits, values, _ = self._graph(games.observations(self._graph.observation), masks)
        returns = self._returns(games, values) if with_values else np.empty(0)
        if self._graph.greedy:
            return legal_scores(self._graph.played(logits, masks), masks, returns)
        scores = legal_scores(logits, masks, returns)
        return scores._replace(logits=np.float32(self.sharpness) * scores.logits)

    def _returns(self, games: Games, values: Array | None) -> Array:
        """A graph without values expects no more goals either way."""
        if values is None:
            return np.zeros(len(games), np.float32)
        if self._graph.value_name != VALUES:
            return values
        objective = Objective.of(RESULT_ALONE)
        standings = objective.standings(games.states, tables_of(self.rules).base) * (1 - 2 * games.to_move)
        return objective.result * values - standings


def has_opinion(graph: Graph) -> bool:
    """Whether it can rate the actions of any position that it is shown, as searches and analyses need."""
    return not graph.remembers and graph.observation != "tactics"


class GraphManager:
    """Samples from a graph's policy. It serves the graphs that are no `ExportedNetwork`."""

    fingerprint: str | None = None
    files: tuple[Path, ...] = ()

    def __init__(self, graph: Graph, name: str) -> None:
        self.name = name
        self.observation = graph.observation
        self._graph = graph
        self._greedy = False

    def greedy(self) -> Self:
        """The same manager, always playing its likeliest action."""
        manager = copy.copy(self)
        manager.name = f"{self.name}+greedy"
        manager._greedy = True
        return manager

    def act(self, observations: Array, masks: Array, rng: np.random.Generator) -> Array:
        return self._decide(observations, masks, rng, None)[0]

    def _decide(self, observations: Array, masks: Array, rng: np.random.Generator, state: Any) -> tuple[Array, Any]:
        masks = np.asarray(masks, bool)
        logits, _, state = self._graph(np.asarray(observations), masks, state)
        noise = 0 if self._greedy else rng.gumbel(size=masks.shape)
        return np.where(masks, self._graph.played(logits, masks) + noise, -np.inf).argmax(axis=1), state


class RememberingGraphManager(GraphManager):
    """For a graph with the input `state` and the output `next_state`."""

    def initial_state(self, n: int) -> Array:
        return self._graph.initial_state(n)

    def act(  # type: ignore[override]
        self, observations: Array, masks: Array, rng: np.random.Generator, state: Array
    ) -> tuple[Array, Array]:
        return self._decide(observations, masks, rng, state)
