"""The planner's judge, for learning. `planner.weights` puts the same tensors together for playing."""

from typing import Any

import torch
from torch import Tensor, nn

from soccero_agents.networks.objective import Objective
from soccero_agents.planner.layout import FINE_GAIN, PLANE_GAINS, PLAYER_GAIN, SPAN, spread_knots
from soccero_agents.planner.weights import judge_shapes
from soccero_gym.rules import Board

SPREADS = {"facts": 0.1, "facts_by_mover": 0.05, "around_knots": 0.05, "plane_knots": 0.05, "upper": 0.15}  # at first
OUTPUT_SPREAD = 0.005


class LearningJudge(nn.Module):
    objective: Tensor
    plane_gains: Tensor
    around_spread: Tensor
    plane_spread: Tensor

    def __init__(self, board: Board, width: int, units: int) -> None:
        super().__init__()
        shapes = judge_shapes(board, width, units)
        self.register_buffer("objective", torch.zeros(shapes.pop("objective")))
        for name, shape in shapes.items():
            spread = OUTPUT_SPREAD if name == "outputs" else SPREADS.get(name, 0.0)
            self.register_parameter(name, nn.Parameter(spread * torch.randn(shape)))
        constants = {
            "plane_gains": PLANE_GAINS[:, None, None],
            "around_spread": spread_knots(SPAN, SPAN),
            "plane_spread": spread_knots(board.width, board.height),
        }
        for name, array in constants.items():
            self.register_buffer(name, torch.tensor(array), persistent=False)

    def aim_at(self, objective: Objective, discount: float) -> None:
        self.objective.copy_(torch.tensor([objective.goal, objective.result, discount]))

    def _table(self) -> Tensor:
        own = dict(self.named_parameters())
        parts = (
            own["facts"] + own["facts_by_mover"] + own["facts_by_mode"],
            (self.around_spread @ own["around_knots"]).add(own["around"], alpha=FINE_GAIN) * PLAYER_GAIN,
            (self.plane_spread @ own["plane_knots"]).add(own["planes"], alpha=FINE_GAIN) * self.plane_gains,
        )
        return torch.cat([each.flatten(end_dim=-2) for each in parts])

    def forward(self, lesson: Any) -> Tensor:
        """The return that the judge expects of each move in a `planner.review.Lesson`."""
        values = nn.functional.embedding_bag(
            lesson["rows"],
            self._table(),
            lesson["starts"],
            mode="sum",
            per_sample_weights=lesson["weights"],
            include_last_offset=True,
        )
        for layer in (self.get_parameter("upper"), self.get_parameter("outputs")):
            by_mover = values.relu() @ layer[:, :-1] + layer[:, -1:]
            values = by_mover[1].where(lesson["moving"][:, None] == 1, by_mover[0])
        return lesson["bases"] + (values * lesson["mixes"]).sum(dim=1)
