"""A user's own network as a design. Its weights hold its ONNX graph, beside the tensors that training goes on from."""

from typing import Any, ClassVar

import numpy as np

from soccero_agents.managers.common.design import GRAPH, Network, Scores, Settings, Weights, legal_scores
from soccero_agents.managers.common.objective import Objective
from soccero_agents.managers.exported.graph import LOGITS, RETURNS, VALUES, Graph, has_free_sizes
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
    def __init__(self, weights: Weights, rules: Rules) -> None:
        super().__init__(weights, rules)
        if GRAPH not in weights:
            raise InputError("its ONNX graph is missing")
        self._graph = Graph(weights[GRAPH].tobytes(), rules.board)
        self.score(Games.new(rules, 2, seed=0).states, 0, with_values=True)  # a fault shows now, and not in a match

    @classmethod
    def fits_any_board(cls, weights: Weights) -> bool:
        return GRAPH in weights and has_free_sizes(weights[GRAPH].tobytes())

    def score(self, states: Array, width: int, with_values: bool) -> Scores:
        games = Games.wrap(self.rules, np.require(states, requirements=["C", "W"]))
        masks = games.action_masks()
        outputs = self._graph(games.observations(self._graph.observation), masks)
        return legal_scores(outputs[LOGITS], masks, self._returns(games, outputs) if with_values else np.empty(0))

    def _returns(self, games: Games, outputs: dict[str, Array]) -> Array:
        """A graph without values expects no more goals either way."""
        if VALUES not in outputs:
            return outputs.get(RETURNS, np.zeros(len(games), np.float32))
        objective = Objective.of(RESULT_ALONE)
        standings = objective.standings(games.states, tables_of(self.rules).base) * (1 - 2 * games.to_move)
        return objective.result * outputs[VALUES] - standings
