"""A torch module as a manager. Whoever has one has imported torch, so this package need not."""

import contextlib
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np

from soccero_gym.compiling import Array
from soccero_gym.errors import InputError, shown
from soccero_gym.managers.asking import without_torch
from soccero_gym.managers.functions import FunctionManager, by_match, given_a_mask


def is_torch_module(source: Any) -> bool:
    return "torch" in sys.modules and isinstance(source, sys.modules["torch"].nn.Module)


def sample(logits: Array, masks: Array, rng: np.random.Generator) -> Array:
    """A legal action for each row, with the probabilities of the softmax."""
    if np.isnan(logits[masks]).any():
        raise InputError("the policy's logits are not numbers (NaN); its training may have diverged")
    return np.argmax(np.where(masks, logits + rng.gumbel(size=masks.shape), -np.inf), axis=1)


@contextlib.contextmanager
def playing(module: Any) -> Iterator[None]:
    """No gradients and no dropout. A module that is being trained is left as it was."""
    learning = [each for each in module.modules() if each.training]
    module.eval()
    try:
        with sys.modules["torch"].no_grad():
            yield
    finally:
        for each in learning:
            each.training = True


class ModuleManager:
    """Its `forward` takes observations, and perhaps masks. It gives actions, logits, or `(logits, values)`.

    Nothing says whether it wants one match or a batch, or arrays or tensors, so the first call tries each way.
    """

    def __init__(self, module: Any, observation: Any = "vector") -> None:
        self.module = module
        self.observation = getattr(module, "observation", observation)
        self.name = type(module).__name__
        self._forward = given_a_mask(module, signed_like=module.forward)
        self._way: Any = None

    def act(self, observations: Any, masks: Array, rng: np.random.Generator) -> Array:
        masks = np.asarray(masks, bool)
        if self._way:
            return self._way(observations, masks, rng)
        errors = []
        for way in (self._arrays_singly, self._tensors_at_once, self._tensors_singly):
            try:
                actions = way(observations, masks, rng)
            except Exception as error:
                errors.append(error)
            else:
                self._way = way
                return actions
        raise errors[1]  # of the usual way

    def _arrays_singly(self, observations: Any, masks: Array, rng: np.random.Generator) -> Array:
        actions = np.asarray(FunctionManager(self._forward).act(observations, masks, rng))
        if actions.shape != (len(masks),) or actions.dtype.kind not in "iu":
            raise InputError(f"{self.name} must return an action, not {shown(actions[0])}")
        return actions

    def _tensors_at_once(self, observations: Any, masks: Array, rng: np.random.Generator) -> Array:
        with playing(self.module):
            output = _first(self._forward(*self._tensors(observations, masks)))
        return self._actions(output, masks, rng)

    def _tensors_singly(self, observations: Any, masks: Array, rng: np.random.Generator) -> Array:
        with playing(self.module):
            seen, allowed = self._tensors(observations, masks)
            outputs = [_first(self._forward(*pair)) for pair in zip(by_match(seen), allowed, strict=True)]
        return self._actions(np.stack(outputs), masks, rng)

    def _tensors(self, observations: Any, masks: Array) -> tuple[Any, Any]:
        torch = sys.modules["torch"]
        weights = next((each for each in self.module.parameters() if each.is_floating_point()), torch.empty(0))
        if isinstance(observations, np.ndarray):
            observations = torch.as_tensor(observations).to(weights)
        elif isinstance(observations, dict):
            observations = {key: self._tensors(each, masks)[0] for key, each in observations.items()}
        return observations, torch.as_tensor(masks, device=weights.device)

    def _actions(self, output: Array, masks: Array, rng: np.random.Generator) -> Array:
        if output.shape == masks.shape and output.dtype.kind == "f":
            return sample(output, masks, rng)
        if output.shape in ((len(masks),), (len(masks), 1)) and output.dtype.kind in "iu":
            return output.reshape(len(masks))
        wanted = f"logits of shape {masks.shape}, or an action for each match"
        raise InputError(f"{self.name} must return {wanted}, not {output.dtype} of shape {output.shape}")


def _first(output: Any) -> Array:
    return np.asarray(without_torch(output[0] if isinstance(output, tuple) else output))
