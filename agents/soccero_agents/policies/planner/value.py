"""The planner's value network, for learning. `managers.planner.value` plays with the same tensors."""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from soccero_agents.managers.planner.value.recipe import recipe_for
from soccero_agents.managers.planner.value.weights import tensor_shapes
from soccero_gym.rules import Board

UPPER_SPREAD = 0.15  # of the random weights before training
OUTPUT_SPREAD = 0.005
CENTRING = 1e-5  # how hard each unit's mean is pulled to zero


class SparseRows(NamedTuple):
    """A sparse matrix, row by row."""

    starts: Tensor  # where each row's entries begin in the next two, and where the last end
    columns: Tensor
    weights: Tensor

    def times(self, dense: Tensor) -> Tensor:
        starts, columns, weights = (each.to(dense.device) for each in self)
        return nn.functional.embedding_bag(
            columns, dense.detach(), starts, mode="sum", per_sample_weights=weights, include_last_offset=True
        )

    def transposed(self, width: int) -> "SparseRows":
        starts, columns, weights = (each.cpu().numpy() for each in self)
        order = np.argsort(columns.astype(np.uint16), kind="stable")  # a radix sort; none of ours is wider than that
        rows = np.repeat(np.arange(len(starts) - 1, dtype=np.int32), np.diff(starts))
        firsts = np.cumsum(np.bincount(columns + 1, minlength=width + 1), dtype=np.int32)
        return SparseRows(*map(torch.from_numpy, (firsts, rows[order], weights[order])))


class _FirstLayer(torch.autograd.Function):
    """features @ recipe @ parts. Its gradient is two more such products, several times faster than torch's own."""

    @staticmethod
    def forward(context: Any, parts: Tensor, recipe: SparseRows, uses: SparseRows, features: SparseRows) -> Tensor:
        """`uses` is the recipe, transposed."""
        context.uses = uses
        context.features = features
        context.width = len(recipe.starts) - 1
        return features.times(recipe.times(parts))

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None, None, None]:
        by_feature = context.features.transposed(context.width).times(gradients[0].contiguous())
        return context.uses.times(by_feature), None, None, None


def _centred(sums: Tensor, moving: Tensor) -> Tensor:
    """The same sums, with a gradient that also pulls each unit's mean to zero. Without it, most units die."""
    if sums.requires_grad:
        groups = nn.functional.one_hot(moving, 2).float()
        pull = CENTRING * groups @ (groups.T @ sums.detach() / groups.sum(dim=0).clamp(min=1)[:, None] ** 2)
        sums.register_hook(lambda gradient: gradient + pull)
    return sums


class ValueNetwork(nn.Module):
    objective: Tensor

    def __init__(self, board: Board, width: int, units: int) -> None:
        super().__init__()
        shapes = tensor_shapes(board, width, units)
        recipe = recipe_for(board.width, board.height)
        self.register_buffer("objective", torch.zeros(shapes["objective"]))
        self.parts = nn.Parameter(torch.from_numpy(recipe.spreads)[:, None] * torch.randn(shapes["parts"]))
        self.upper = nn.Parameter(UPPER_SPREAD * torch.randn(shapes["upper"]))
        self.outputs = nn.Parameter(OUTPUT_SPREAD * torch.randn(shapes["outputs"]))
        self._recipe = SparseRows(*map(torch.from_numpy, (recipe.starts, recipe.rows, recipe.weights)))
        self._uses = self._recipe.transposed(len(self.parts))

    def forward(self, targets: Any) -> Tensor:
        """The return that it predicts for each move of a `review.ValueTargets`, given as a dict of tensors."""
        features = SparseRows(targets["starts"], targets["rows"], targets["weights"])
        values = _FirstLayer.apply(self.parts, self._recipe, self._uses, features)
        for layer in (self.upper, self.outputs):
            by_mover = _centred(values, targets["moving"]).relu() @ layer[:, :-1] + layer[:, -1:]
            values = by_mover[1].where(targets["moving"][:, None] == 1, by_mover[0])
        return targets["bases"] + (values * targets["mixes"]).sum(dim=1)
