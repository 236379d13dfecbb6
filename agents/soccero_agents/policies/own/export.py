"""From a torch network to the weights of a manager that plays without torch."""

import contextlib
import io
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from soccero_agents.managers.common.design import GRAPH, Weights
from soccero_agents.managers.onnx_file import LOGITS, MASK, OBSERVATION, Graph
from soccero_agents.policies.own.checks import inputs_for, observation_of, outputs_on, trial_games
from soccero_gym import Games, InputError, Rules
from soccero_gym.errors import describe_error, shown
from soccero_gym.managers.modules import playing

OPSET = 18
TRACED_MATCHES = 5
TOLERANCE = 1e-3
MOST_SHARPNESS = 100


class _Sharpened(nn.Module):
    """A network explores while it learns. Its manager plays with the logits multiplied by its `sharpness`."""

    def __init__(self, network: Any) -> None:
        super().__init__()
        if not isinstance(network.sharpness, int | float) or not 0 < network.sharpness <= MOST_SHARPNESS:
            raise InputError(
                f"its sharpness must be above 0 and at most {MOST_SHARPNESS}, not {shown(network.sharpness)}"
            )
        self.network = network
        self.observation = observation_of(network)
        self.any_board = getattr(network, "any_board", False)

    def forward(self, observations: Tensor, masks: Tensor) -> tuple[Tensor, Tensor]:
        logits, values = self.network(observations, masks)
        return self.network.sharpness * logits, values


def export(network: nn.Module, rules: Rules, value_name: str) -> Weights:
    """The network's graph, checked against it. `value_name` tells a manager what its values mean."""
    network = _Sharpened(network) if hasattr(network, "sharpness") else network
    with _on_cpu(network), playing(network):
        games = trial_games(rules)
        outputs_on(network, games)
        data = _traced(network, games[:TRACED_MATCHES], value_name)
        _compare(network, data, games, value_name)
        _compare(network, data, games[-1:], value_name)
        if getattr(network, "any_board", False):
            other = Rules.load("five_a_side" if rules.board == Rules.basic().board else "basic")
            _compare(network, data, trial_games(other), value_name)
    return {GRAPH: np.frombuffer(data, np.uint8)}


@contextlib.contextmanager
def _on_cpu(network: nn.Module) -> Iterator[None]:
    """It is moved and not copied, since torch cannot copy a module that keeps its last outputs."""
    device = next(network.parameters(), torch.empty(0)).device
    network.cpu()
    try:
        yield
    finally:
        network.to(device)


def _traced(network: nn.Module, games: Games, value_name: str) -> bytes:
    """By torch's tracer, which takes a tenth of a second where its newer exporter takes several."""
    inputs = inputs_for(network, games)
    axes = {name: {0: "n"} for name in (OBSERVATION, MASK, LOGITS, value_name)}
    if getattr(network, "any_board", False):
        axes[OBSERVATION] |= {axis: f"size_{axis}" for axis in range(1, inputs[0].ndim)}
        axes[MASK][1] = axes[LOGITS][1] = "actions"
    file = io.BytesIO()
    try:
        with warnings.catch_warnings(action="ignore"):  # what the tracer warns of, the comparison finds
            torch.onnx.export(
                network,
                inputs,
                file,  # type: ignore[arg-type]
                input_names=[OBSERVATION, MASK],
                output_names=[LOGITS, value_name],
                dynamic_axes=axes,
                opset_version=OPSET,
                dynamo=False,
            )
    except Exception as error:  # tracing runs the user's code
        raise InputError(f"it cannot be exported to ONNX: {describe_error(error)}") from error
    model = onnx.load_model_from_string(file.getvalue())
    onnx.helper.set_model_props(model, {OBSERVATION: observation_of(network)})
    return bytes(model.SerializeToString())


def _compare(network: nn.Module, data: bytes, games: Games, value_name: str) -> None:
    """A trace follows one path through `forward`, and takes whatever leaves torch as a constant."""
    advice = "keep forward in torch, with no randomness and no Python branch or loop on its inputs or their sizes"
    logits, values = outputs_on(network, games)
    masks = games.action_masks()
    try:
        graph = Graph(data, games.rules)
        found, found_values, _ = graph(games.observations(graph.observation), masks)
    except InputError as error:
        raise InputError(f"its export to ONNX does not work ({error}); {advice}") from None
    pairs = {"logits": (graph.played(found, masks)[masks], logits)}
    pairs["values"] = (values if found_values is None else found_values, values)
    for name, (exported, own) in pairs.items():
        if not np.allclose(exported, own, rtol=TOLERANCE, atol=TOLERANCE):
            gap = np.abs(exported - own).max()
            raise InputError(f"its export to ONNX gives other {name} than it does, by up to {gap:.3g}; {advice}")
