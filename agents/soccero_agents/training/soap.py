"""SOAP (Vyas et al., 2024): Adam along the principal axes of each weight matrix's gradients.

A position's features are strongly correlated, so Adam is slow to learn from the small differences between them.
"""

from typing import Any

import torch
from torch import Tensor

LARGEST_SIDE = 512  # of a matrix that is rotated; a larger one, such as an embedding, would cost too much
STEPS_A_ROTATION = 16  # between two searches for the axes
FIRST_ROTATIONS = 3  # steps that each get their own, since one gradient says little
LARGEST_STEP = 2.0  # in learning rates; just after a rotation, the squares are still those of the old axes
EPSILON = 1e-7


class Soap(torch.optim.Adam):
    """It takes Adam's arguments, and is Adam for whatever is not a small matrix. All its state is tensors."""

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        """Uses up the matrices' gradients, so that Adam passes over them."""
        for group in self.param_groups:
            for weight in group["params"]:
                if weight.grad is not None and weight.ndim == 2 and max(weight.shape) <= LARGEST_SIDE:
                    weight.sub_(self._direction(weight, weight.grad, *group["betas"]), alpha=group["lr"])
                    weight.grad = None
        return super().step(closure)

    def _direction(self, weight: Tensor, gradient: Tensor, momentum: float, memory: float) -> Tensor:
        state = self.state[weight]
        if not state:
            state.update(step=torch.zeros(()), exp_avg=torch.zeros_like(weight), exp_avg_sq=torch.zeros_like(weight))
        step = int(state["step"].add_(1))
        for side, product in (("left", gradient @ gradient.T), ("right", gradient.T @ gradient)):
            state[side] = memory * state.get(side, 0) + product
            if step <= FIRST_ROTATIONS or step % STEPS_A_ROTATION == 0:
                axes = torch.linalg.eigh(state[side].double().nan_to_num(0, 0, 0)).eigenvectors
                state[f"{side}_axes"] = axes.to(weight.dtype).contiguous()  # as a checkpoint gives them back
        left, right = state["left_axes"], state["right_axes"]
        mean = left.T @ state["exp_avg"].lerp_(gradient, 1 - momentum) @ right / (1 - momentum**step)
        squares = state["exp_avg_sq"].lerp_((left.T @ gradient @ right).square(), 1 - memory) / (1 - memory**step)
        return left @ (mean / (squares.sqrt() + EPSILON)).clamp(-LARGEST_STEP, LARGEST_STEP) @ right.T
