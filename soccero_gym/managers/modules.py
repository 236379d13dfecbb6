"""A torch module as a manager. Whoever has one has imported torch, so this package need not."""

import contextlib
import copy
import itertools
import os
import sys
from collections.abc import Iterator, Mapping
from inspect import Parameter
from typing import Any, NamedTuple, Self

import numpy as np

from soccero_gym.compiling import Array
from soccero_gym.errors import InputError, describe_error
from soccero_gym.managers.calling import by_match, given_a_mask, parameters_of
from soccero_gym.managers.protocol import remembers, without_torch

_IMPORTED_BY = os.getpid()
_ONE_MATCH = (
    "a module that takes one match says so: give soccero_gym.managers.ModuleManager(module, batched=False) for "
    "tensors, or FunctionManager(module) for NumPy arrays"
)


def is_torch_module(source: Any) -> bool:
    return "torch" in sys.modules and isinstance(source, sys.modules["torch"].nn.Module)


def unwrapped(module: Any) -> Any:
    """What `torch.compile`, `DataParallel`, `DistributedDataParallel` or `AveragedModel` was given."""
    torch = sys.modules["torch"]
    wrappers = (torch.nn.DataParallel, torch.nn.parallel.DistributedDataParallel, torch.optim.swa_utils.AveragedModel)
    if isinstance(module, wrappers):
        return unwrapped(module.module)
    return unwrapped(module._orig_mod) if hasattr(module, "_orig_mod") else module


def forward_parameters(module: Any) -> list[Parameter]:
    return parameters_of(unwrapped(module).forward)


@contextlib.contextmanager
def playing(module: Any) -> Iterator[None]:
    """No gradients and no dropout. A module that is being trained is left as it was.

    In a fork it runs on one thread, since torch would wait for ever for the parent's others.
    """
    torch = sys.modules["torch"]
    threads = torch.get_num_threads() if os.getpid() != _IMPORTED_BY else 1
    if threads > 1:
        torch.set_num_threads(1)
    modes = [(each, each.training) for each in module.modules() if hasattr(each, "training")]  # a frozen one has none
    is_learning = any(mode for _, mode in modes)
    if is_learning:
        with contextlib.suppress(NotImplementedError):  # an exported module keeps the mode that it was exported in
            module.eval()
    try:
        with torch.no_grad():
            yield
    finally:
        if threads > 1:
            torch.set_num_threads(threads)
        if is_learning:
            with contextlib.suppress(NotImplementedError):
                module.train(modes[0][1])
            for each, mode in modes:
                each.training = mode


def choose(logits: Array, masks: Array, rng: np.random.Generator, greedy: bool) -> Array:
    """A legal action for each row: the best, or one drawn with the probabilities of the softmax."""
    if np.isnan(logits[masks]).any():
        raise InputError("the policy's logits are not numbers (NaN); its training may have diverged")
    merits = logits if greedy else logits + rng.gumbel(size=masks.shape)
    return np.argmax(np.where(masks, np.maximum(merits, np.finfo(merits.dtype).min), -np.inf), axis=1)


def rows_of(batch: Any, rows: list[int]) -> Any:
    """Some matches of a batch of observations."""
    if isinstance(batch, Mapping):
        return {key: rows_of(each, rows) for key, each in batch.items()}
    return [batch[row] for row in rows] if isinstance(batch, list) else None if batch is None else batch[rows]


class Output(NamedTuple):
    first: Array  # logits by match and action, or an action a match
    values: Array | None = None
    state: Array | None = None


class NetworkAdapter:
    """Plays a network's logits, and checks them on the real positions of its 1st, 2nd, 4th, 8th... call."""

    name: str
    deterministic: bool
    reward: str | None = "outcome"  # whose returns its values are, if that is known
    _calls = 0

    def greedy(self) -> Self:
        """The same manager, always playing its best action."""
        manager = copy.copy(self)
        manager.name, manager.deterministic = f"{self.name}+greedy", True
        return manager

    def act(self, observations: Any, masks: Array, rng: np.random.Generator, state: Array | None = None) -> Any:
        masks = np.asarray(masks, bool)
        output = self._checked(observations, masks, state)
        actions = output.first if output.first.ndim == 1 else choose(output.first, masks, rng, self.deterministic)
        return actions if state is None else (actions, output.state)

    def outputs(self, observations: Any, masks: Array) -> tuple[Array, Array | None]:
        """Its logits, and its values if it has any."""
        if remembers(self):
            raise InputError(f"{self.name} remembers, so it has no opinion of a position without its history")
        return self.scores(observations, masks)[:2]

    def scores(self, observations: Any, masks: Array, state: Array | None = None) -> Output:
        """Its logits or Q-values, any values, and any next state."""
        output = self._checked(observations, np.asarray(masks, bool), state, with_values=True)
        if output.first.ndim == 1:
            raise InputError(f"{self.name} returns actions, not logits, so it has no opinion of a position")
        return output

    def _checked(self, observations: Any, masks: Array, state: Array | None, with_values: bool = False) -> Output:
        calls = self._calls + 1
        output = self._output(observations, masks, state, with_values)
        if calls & (calls - 1) == 0 and len(masks):
            self._check(observations, masks, state, output)
        self._calls = calls
        return output

    def _output(self, observations: Any, masks: Array, state: Array | None, with_values: bool = False) -> Output:
        raise NotImplementedError

    def _check(self, observations: Any, masks: Array, state: Array | None, output: Output) -> None:
        raise NotImplementedError


class ModuleManager(NetworkAdapter):
    """A torch module as a manager. It plays without gradients or dropout, and its logits are sampled.

    `forward` gets float observations and, if it takes them, boolean masks. It returns actions, logits or
    `(logits, values)`. With `initial_state(n)`, it is `forward(observations, masks, state) -> (logits, values, state)`.

    Args:
        module: It may be scripted, exported, compiled or wrapped.
        observation: What it is shown, unless it has an attribute of that name.
        batched: False if `forward` takes one match at a time.
        deterministic: Play the best legal action, as a Q-network must. So does a module whose `greedy` is True.
    """

    def __init__(
        self, module: Any, observation: Any = "vector", *, batched: bool = True, deterministic: bool = False
    ) -> None:
        inner = unwrapped(module)
        self.module = module
        self.observation = getattr(inner, "observation", observation)
        self.name = getattr(inner, "original_name", type(inner).__name__)
        self.deterministic = deterministic or getattr(inner, "greedy", None) is True
        self._batched = batched
        if remembers(inner):
            self.initial_state = self._initial_state
            self._state_dtype = self._initial_state(1).dtype
        else:
            self._forward = given_a_mask(module, self.name, forward_parameters(module))

    def _initial_state(self, count: int) -> Any:
        state = unwrapped(self.module).initial_state(count)
        if not hasattr(state, "detach"):
            raise InputError(f"initial_state of {self.name} must return one tensor with a row a match; stack its parts")
        return state

    def _output(self, observations: Any, masks: Array, state: Array | None, with_values: bool = False) -> Output:
        torch = sys.modules["torch"]
        with playing(self.module):
            given = [_mapped(torch.tensor, each) for each in (observations, masks, state) if each is not None]  # copies
            if self._batched or state is not None:
                first, values, *after = _arrays(self.forward(*given))
            else:
                singly = [_arrays(self.forward(*pair)) for pair in zip(by_match(given[0]), given[1], strict=True)]
                first, values, *after = map(np.array, zip(*singly, strict=True))
        is_value = values is not None and values.size == len(masks) and values.dtype.kind == "f"
        values, after = values.reshape(-1) if is_value else None, after if state is not None else []
        if first.shape in ((len(masks),), (len(masks), 1)) and first.dtype.kind in "iu":
            return Output(first.reshape(-1), values, *after)
        if first.shape == masks.shape and first.dtype.kind == "f":
            return Output(first, values, *after)
        wanted = f"logits of shape {masks.shape}, or an action for each match of the batch"
        raise InputError(f"{self.name} must return {wanted}, not {first.dtype} of shape {first.shape}; {_ONE_MATCH}")

    def forward(self, observations: Any, masks: Any, state: Any = None) -> Any:
        """The module's answer to tensors, which it gets on its own device and in its own dtype."""
        like = self._like()
        seen, masks = _mapped(lambda each: each.to(like), observations), masks.to(like.device)
        if state is not None:
            returned = self.module(seen, masks, state.to(like.device, self._state_dtype))
            if not isinstance(returned, tuple | list) or len(returned) != 3:
                raise InputError(f"{self.name} has initial_state, so it must return (logits, values, state)")
            return returned
        try:
            return self._forward(seen, masks)
        except (AttributeError, IndexError, RuntimeError, TypeError, ValueError) as error:
            if self._calls or not self._batched or isinstance(error, InputError):
                raise
            cause = f"{self.name} failed on a batch of tensors ({describe_error(error)})"
            raise InputError(f"{cause}; check its `observation`, and {_ONE_MATCH}") from error

    def _like(self) -> Any:
        tensors = itertools.chain(self.module.parameters(), self.module.buffers())
        return next((each for each in tensors if each.is_floating_point()), sys.modules["torch"].empty(0))

    def _check(self, observations: Any, masks: Array, state: Array | None, output: Output) -> None:
        """The logits of a match must be logits, and follow from that match alone."""
        logits, torch = output.first, sys.modules["torch"]
        if logits.ndim == 1:
            return
        if logits.min() >= 0 and np.allclose(logits.sum(axis=1), 1, atol=0.01):
            raise InputError(f"{self.name} returns probabilities, not logits; leave out its softmax, or return the log")
        if not isinstance(observations, np.ndarray | Mapping):
            return
        rounding = max(1e-3, 8 * torch.finfo(self._like().dtype).eps)
        for rows in ([0], [len(masks) - 1, 0, 0]):
            with torch.random.fork_rng(devices=[]):
                before = torch.get_rng_state()
                again = self._output(rows_of(observations, rows), masks[rows], rows_of(state, rows)).first
                if not torch.equal(before, torch.get_rng_state()):
                    return  # it is noisy by design
            old, new = logits[rows][masks[rows]], again[masks[rows]]
            size = np.abs(old[np.isfinite(old)]).max(initial=1)
            if not np.allclose(old, new, rtol=0, atol=rounding * size, equal_nan=True):
                raise InputError(
                    f"{self.name} gives a position other logits when it is asked again in another batch. If it keeps a "
                    f"memory, make that a state, with initial_state(n). If it mixes a batch's matches, {_ONE_MATCH}"
                )


def _mapped(function: Any, batch: Any) -> Any:
    """Of an array or a tensor, or of each in a mapping. Games stay as they are."""
    if isinstance(batch, Mapping):
        return {key: _mapped(function, each) for key, each in batch.items()}
    return function(batch) if hasattr(batch, "shape") else batch


def _arrays(returned: Any) -> list[Any]:
    """The logits or actions, the values and the state. A distribution stands for its logits."""
    parts = returned if isinstance(returned, tuple | list) else (returned,)
    first, *others = getattr(parts[0], "logits", parts[0]), *(*parts, None, None)[1:3]
    return [np.asarray(without_torch(first)), *(without_torch(x) if hasattr(x, "detach") else None for x in others)]
