"""The planner's judge, for learning. `planner.weights` puts the same tensors together for playing."""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from soccero_agents.managers.common.objective import Objective
from soccero_agents.managers.planner.recipe import recipe_for
from soccero_agents.managers.planner.weights import judge_shapes
from soccero_gym.compiling import Array
from soccero_gym.rules import Board

UPPER_SPREAD, OUTPUT_SPREAD = 0.15, 0.005  # before training
CENTRING = 1e-5


class Bags(NamedTuple):
    """Weighted sums of a table's rows."""

    starts: Tensor
    rows: Tensor
    weights: Tensor

    def sums(self, table: Tensor) -> Tensor:
        starts, rows, weights = (each.to(table.device) for each in self)
        return nn.functional.embedding_bag(
            rows, table.detach(), starts, mode="sum", per_sample_weights=weights, include_last_offset=True
        )

    def turned(self, size: int) -> "Bags":
        """For each of the table's rows, the bags that hold it."""
        starts, rows, weights = (each.cpu().numpy() for each in self)
        order = np.argsort(rows.astype(np.uint16), kind="stable")  # a radix sort; no table has that many rows
        bags = np.repeat(np.arange(len(starts) - 1, dtype=np.int32), np.diff(starts))
        firsts = np.cumsum(np.bincount(rows + 1, minlength=size + 1), dtype=np.int32)
        return Bags(*map(torch.from_numpy, (firsts, bags[order], weights[order])))


class _FirstLayer(torch.autograd.Function):
    """Its gradient is two more sums of bags, which is several times faster than torch's own."""

    @staticmethod
    def forward(context: Any, parts: Tensor, recipe: Bags, uses: Bags, positions: Bags) -> Tensor:
        context.uses, context.positions, context.size = uses, positions, len(recipe.starts) - 1
        return positions.sums(recipe.sums(parts))

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None, None, None]:
        by_row = context.positions.turned(context.size).sums(gradients[0].contiguous())
        return context.uses.sums(by_row), None, None, None


def _centred(sums: Tensor, moving: Tensor) -> Tensor:
    """The same sums, with a gradient that also pulls each unit's mean to zero. Without it, most units die."""
    if sums.requires_grad:
        groups = nn.functional.one_hot(moving, 2).float()
        pull = CENTRING * groups @ (groups.T @ sums.detach() / groups.sum(dim=0).clamp(min=1)[:, None] ** 2)
        sums.register_hook(lambda gradient: gradient + pull)
    return sums


class LearningJudge(nn.Module):
    objective: Tensor

    def __init__(self, board: Board, width: int, units: int) -> None:
        super().__init__()
        shapes, recipe = judge_shapes(board, width, units), recipe_for(board.width, board.height)
        self.register_buffer("objective", torch.zeros(shapes["objective"]))
        self.parts = nn.Parameter(torch.from_numpy(recipe.spreads)[:, None] * torch.randn(shapes["parts"]))
        self.upper = nn.Parameter(UPPER_SPREAD * torch.randn(shapes["upper"]))
        self.outputs = nn.Parameter(OUTPUT_SPREAD * torch.randn(shapes["outputs"]))
        self._recipe = Bags(*map(torch.from_numpy, recipe[:3]))
        self._uses = self._recipe.turned(len(self.parts))

    def aim_at(self, objective: Objective, discount: float) -> Array:
        """Returns the tensor that says so."""
        aim = np.array([objective.goal, objective.result, discount], np.float32)
        self.objective.copy_(torch.from_numpy(aim))
        return aim

    def forward(self, lesson: Any) -> Tensor:
        """The return that the judge expects of each move in a `planner.review.Lesson`."""
        positions = Bags(lesson["starts"], lesson["rows"], lesson["weights"])
        values = _FirstLayer.apply(self.parts, self._recipe, self._uses, positions)
        for layer in (self.upper, self.outputs):
            by_mover = _centred(values, lesson["moving"]).relu() @ layer[:, :-1] + layer[:, -1:]
            values = by_mover[1].where(lesson["moving"][:, None] == 1, by_mover[0])
        return lesson["bases"] + (values * lesson["mixes"]).sum(dim=1)
