"""From a torch network to an ONNX graph that is shown to play as the original does, or to a refusal with the cause."""

import contextlib
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from soccero_agents.managers.networks import GRAPH, Weights
from soccero_agents.managers.onnx_file import (
    GREEDY,
    LOGITS,
    MASK,
    NEXT_STATE,
    OBSERVATION,
    OBSERVE_RULES,
    SHARPNESS,
    STATE,
    TOLERANCE,
    Answer,
    Graph,
    Policy,
    Trial,
    checked_sharpness,
    difference,
    onnx_library,
)
from soccero_agents.managers.saved import MAX_WEIGHT_BYTES
from soccero_agents.policies.policy import globals_borrowed
from soccero_agents.policies.tracing import BranchError, exported, in_float32, is_scripted, traced, uncompiled
from soccero_gym import InputError, Rules
from soccero_gym.errors import describe_error, one_of
from soccero_gym.managers.modules import playing, unwrapped
from soccero_gym.observations.kinds import ALL_KINDS

TRACED_MATCHES = 13
_TURN = threading.RLock()  # torch's exporters keep their state in globals
_ADVICE = "keep forward in torch, with no Python branch or loop on its inputs or their sizes"


@dataclass
class Original:
    """What is to be exported.

    Attributes:
        module: Holds every weight.
        forward: From tensors of observations, masks and a state to logits, values and a state. None stands for what
            it lacks. The observations are the environment's, in their own dtype.
        reference: What its graph must agree with: the adapter that plays it in memory. By default, `forward`.
        initial: The state of one match at its start, if it remembers.
        value_name: The output for its values, which tells a manager what they mean. None leaves them out.
    """

    module: nn.Module
    forward: Callable[[Tensor, Tensor, Any], tuple[Any, ...]]
    observation: str
    reference: Policy | None = None
    initial: Tensor | None = None
    value_name: str | None = None
    observe_rules: bool | str = False
    any_board: bool = False
    sharpness: float = 1.0
    greedy: bool = False

    @classmethod
    def declared_by(cls, network: Any, **others: Any) -> "Original":
        """With what the network's attributes say, unless `others` say otherwise."""
        declared: dict[str, Any] = {name: getattr(network, name, False) is True for name in ("any_board", "greedy")}
        declared["observe_rules"] = getattr(network, "observe_rules", False)
        sharpness = checked_sharpness(getattr(network, "sharpness", 1.0))
        return cls(**{"module": network, "sharpness": sharpness, **declared, **others})

    def eagerly(self, observations: Any, masks: Any, state: Any) -> Answer:
        """`forward` as a `Policy`."""
        if state is None and self.initial is not None:
            state = self.initial.expand(len(masks), *self.initial.shape[1:]).clone()
        logits, values, state = self.forward(torch.tensor(observations), torch.tensor(masks), state)
        return logits.float().numpy(), None if values is None else values.float().numpy(), state


def observation_of(network: Any) -> str:
    return one_of("observation of a network", getattr(network, "observation", "vector"), ALL_KINDS)


def export(network: nn.Module, rules: Rules, value_name: str) -> Weights:
    """The checked graph of one of the league's networks, which return `(logits, values)`."""
    network = unwrapped(network)
    original = Original.declared_by(
        network,
        forward=lambda observations, masks, _: (*network(observations, masks), None),
        observation=observation_of(network),
        value_name=value_name,
    )
    return graph_of(original, rules)


def graph_of(original: Original, rules: Rules) -> Weights:
    """Its graph, as the weights of a manager. The network and torch's random numbers are left as they were."""
    if any(nn.parameter.is_lazy(each) or each.is_meta for each in original.module.parameters()):
        raise InputError("it has no weights yet: some are lazy, or on the meta device")
    if (size := 4 * sum(each.numel() for each in original.module.parameters())) > MAX_WEIGHT_BYTES:
        raise InputError(f"the network weighs {size:,} bytes; the limit is {MAX_WEIGHT_BYTES:,}")
    with as_in_play(original.module):
        trials = [_Expected(original, original.reference or original.eagerly, rules)]
        if original.any_board:
            other = Rules.load("five_a_side" if rules.board.actions == Rules.basic().board.actions else "basic")
            trials.append(_Expected(original, original.eagerly, other))
        causes = []
        for exporter in [traced] if is_scripted(original.module) else [traced, exported]:
            for is_free in (True, False):  # code that calls len() fixes the size of its batch, which a graph may do too
                data = None
                try:
                    data, rounding = _graph_by(exporter, original, trials[0], is_free)
                    for each in trials:
                        each.require_of(data, rounding)
                except BranchError:
                    raise
                except InputError as error:
                    causes.append(str(error))
                    if data is None:
                        break
                else:
                    trials[0].require_repeat()
                    return {GRAPH: np.frombuffer(data, np.uint8)}
    if is_scripted(original.module):
        raise InputError(f"{causes[0]}; give the module as it was before TorchScript")
    # The newer exporter knows more operators. For any other failure the tracer has the plainer words.
    raise InputError(causes[-1] if "UnsupportedOperator" in causes[0] else causes[0])


@contextlib.contextmanager
def as_in_play(module: nn.Module) -> Iterator[None]:
    """On the CPU, without dropout. It is moved, since torch cannot copy a module that keeps its last outputs.

    It runs on one thread: in a process that was forked, torch would wait for ever for its parent's others.
    """
    with _TURN, globals_borrowed(threads=1):
        device = next(module.parameters(), torch.empty(0)).device
        try:
            with playing(module if device.type == "cpu" else module.cpu()), uncompiled():
                yield
        finally:
            if device.type != "cpu":
                module.to(device)


class _Expected:
    """The original's answers on a trial's positions, in each of its layouts."""

    def __init__(self, original: Original, policy: Policy, rules: Rules) -> None:
        self.original, self.policy, self.rules = original, policy, rules
        self.trial = Trial(rules, original.observation, original.observe_rules)
        self.layouts = self.trial.layouts(original.initial is not None)
        self._ask(self.layouts[0].reshape(1, -1))  # an adapter compares its first batch with the model's `predict`
        self.answers = [self._ask(rows) for rows in self.layouts]
        self.require_repeat()

    def _ask(self, rows: Any) -> list[Any]:
        try:
            logits, values = self.trial.answers(self.policy, rows)
        except InputError:
            raise
        except Exception as error:  # the user's code
            batch = f"a batch of {rows.shape[1]} under {self.rules}"
            raise InputError(f"its forward failed on {batch}: {describe_error(error)}") from error
        masks = self.trial.masks[rows]
        if logits is None or logits.shape != masks.shape:
            raise InputError(f"its logits have shape {getattr(logits, 'shape', ())[1:]}, not {masks.shape[1:]}")
        if not np.isfinite(np.where(masks, logits, -np.inf).max(axis=-1)).all():
            raise InputError("its logits hold a NaN or an infinity; its training may have diverged")
        return [logits, values if self.original.value_name else None]

    def require_repeat(self) -> None:
        rows = self.layouts[0]
        if gap := difference(self.answers[0], self._ask(rows), self.trial.masks[rows], 1e-5):
            raise InputError(
                f"it gives {gap}, when it is asked again. If it remembers, make the memory a state, with "
                "initial_state(n) and forward(observations, masks, state). If it draws random numbers or uses "
                "dropout, do that only while self.training"
            )

    def require_of(self, data: bytes, rounding: float) -> None:
        # Sharpness magnifies an error, and so does always playing the best.
        tolerance = max(8 * rounding, TOLERANCE / (10 if self.original.greedy or self.original.sharpness > 1 else 1))
        try:
            graph = Graph(data, self.rules)
            plain = Trial(self.rules, graph.observation)  # a graph appends the rules itself
            found = [plain.answers(graph, rows) for rows in self.layouts]
        except InputError as error:
            raise InputError(f"its export to ONNX does not work ({error}); {_ADVICE}") from None
        for rows, own, answers in zip(self.layouts, self.answers, found, strict=True):
            if gap := difference(own, answers, self.trial.masks[rows], tolerance):
                raise InputError(f"its export to ONNX differs from it: it gives {gap}; {_ADVICE}")
        graph.check(found)


class _Front(nn.Module):
    """The original with a graph's inputs and outputs.

    A graph's state starts as zeros. So ours is flat, and begins with a 1 once there is something to remember.
    """

    def __init__(self, original: Original) -> None:
        super().__init__()
        self.training = False
        self.network = original.module
        self._original = original

    def forward(self, observations: Tensor, masks: Tensor, kept: Tensor | None = None) -> tuple[Tensor, ...]:
        original, initial = self._original, self._original.initial
        if kept is None or initial is None:
            logits, values, _ = original.forward(observations, masks, None)
            has_values = values is not None and original.value_name
            return (logits.float(), values.float().reshape(-1)) if has_values else (logits.float(),)
        state = torch.where(kept[:, :1] != 0, kept[:, 1:].to(initial.dtype), initial.reshape(1, -1))
        logits, _, state = original.forward(observations, masks, state.reshape(-1, *initial.shape[1:]))
        flat = state.reshape(-1, initial.numel()).to(kept.dtype)
        return logits.float(), torch.cat([torch.ones_like(kept[:, :1]), flat], dim=1)


def _graph_by(exporter: Any, original: Original, expected: _Expected, is_free: bool) -> tuple[bytes, float]:
    """The graph, and the share by which the original rounds its numbers if that is more than in float32."""
    onnx, trial, initial = onnx_library(), expected.trial, original.initial
    inputs = {
        OBSERVATION: torch.tensor(trial.observations[:TRACED_MATCHES]),
        MASK: torch.tensor(trial.masks[:TRACED_MATCHES]),
    }
    outputs = [LOGITS]
    if initial is not None:
        dtype = torch.float32 if initial.is_floating_point() else torch.int64
        inputs[STATE] = torch.zeros(TRACED_MATCHES, 1 + initial.numel(), dtype=dtype)
        outputs.append(NEXT_STATE)
    elif original.value_name and expected.answers[0][1] is not None:
        outputs.append(original.value_name)
    axes = {name: {0: "n"} if is_free else {} for name in (*inputs, *outputs)}
    if original.any_board:
        axes[OBSERVATION] |= {axis: f"size_{axis}" for axis in range(1, inputs[OBSERVATION].ndim)}
        axes[MASK][1] = axes[LOGITS][1] = "actions"
    model = exporter(_Front(original), inputs, outputs, axes)
    has_doubles = any(each.dtype == torch.float64 for each in original.module.parameters())
    rounding = in_float32(model, has_doubles)
    if OBSERVATION not in (each.name for each in model.graph.input):  # the tracer drops an input that is not read
        kind = onnx.helper.np_dtype_to_tensor_dtype(trial.observations.dtype)
        shape = [axes[OBSERVATION].get(axis, size) for axis, size in enumerate(inputs[OBSERVATION].shape)]
        model.graph.input.append(onnx.helper.make_tensor_value_info(OBSERVATION, kind, shape))
    about = {SHARPNESS: original.sharpness, GREEDY: original.greedy, OBSERVE_RULES: original.observe_rules}
    about = {OBSERVATION: original.observation, **about}
    onnx.helper.set_model_props(model, {key: str(value).lower() for key, value in about.items()})
    return bytes(model.SerializeToString()), rounding
