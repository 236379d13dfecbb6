"""`save_manager`: from a model that was trained elsewhere to a manager for every command."""

import inspect
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from soccero_agents.managers.designs import OWN_DESIGN
from soccero_agents.managers.graphs import RESULT_ALONE
from soccero_agents.managers.networks import Weights
from soccero_agents.managers.onnx_file import MASK, OBSERVATION, RETURNS, VALUES, Answer, Policy, Trial, difference
from soccero_agents.managers.saved import require_room, write_weights
from soccero_agents.policies.export import Original, as_in_play, graph_of
from soccero_agents.policies.squares import SquarePolicy
from soccero_gym import InputError, Rules
from soccero_gym.errors import one_of, shown
from soccero_gym.files import AnyPath, reading, user_path
from soccero_gym.managers import ModelManager, ModuleManager, remembers
from soccero_gym.managers.models import is_model
from soccero_gym.managers.modules import unwrapped
from soccero_gym.managers.protocol import without_torch
from soccero_gym.observations import WithRules
from soccero_gym.observations.kinds import OBSERVATIONS

VALUE_NAMES = {"goals": RETURNS, "shaped": RETURNS, "outcome": VALUES}  # by the reward that was learnt
_NO_CODE = "a saved manager holds no code, so it cannot compute an observation of one's own"


def save_manager(model: Any, path: AnyPath, rules: Any = None) -> Path:
    """Save a model as a manager that plays without torch, your source or any pickle.

    The saved manager is compared with the model on positions from whole matches. What does not play the same, or
    cannot be compared, is refused with the cause, and nothing is written.

    Args:
        model: A model of Stable-Baselines3, such as PPO, MaskablePPO, RecurrentPPO, A2C or DQN, with any
            `VecNormalize`. Or a torch module from observations, and perhaps masks, to logits or `(logits, values)`,
            where values are expected results. Or a `ModelManager` or a `ModuleManager` of one of those.
        path: A folder. A manager that is already there is replaced.
        rules: Those that it learnt under: a name, a path, a `Rules`, or several. By default, its environment's.

    Returns:
        The folder.

    Example:
        >>> save_manager(PPO("MlpPolicy", "soccero_gym:Soccero/BasicTactics-v0").learn(300_000), "mine")
    """
    folder = user_path(path)
    require_room(folder)
    if not (is_model(model) or isinstance(model, nn.Module | ModelManager | ModuleManager)):
        raise InputError(f"save_manager takes a Stable-Baselines3 model or a network, not {shown(model)}")
    rule_sets = _rule_sets(rules, model)
    if is_model(model):
        if callable(_setting_of(model, "observation")):
            raise InputError(_NO_CODE)
        adapter: Any = ModelManager(model, rule_sets[0])
    else:
        adapter = ModuleManager(unwrapped(model)) if isinstance(model, nn.Module) else model
    if isinstance(adapter, ModelManager):
        network = getattr(adapter.policy, "net", None)
        about: dict[str, Any] = {"algorithm": adapter.name, "policy": type(adapter.policy).__name__}
        about |= {"steps": int(model.num_timesteps)} if hasattr(model, "num_timesteps") else {}
    else:
        network, about = unwrapped(adapter.module), {"policy": adapter.name}
    with reading(about["policy"]):
        original = _of_model(adapter) if isinstance(adapter, ModelManager) else _of_module(adapter, rule_sets[0])
        weights = {**_tensors_of(network), **graph_of(original, rule_sets[0])}
    winning, shaping = RESULT_ALONE * (original.value_name == VALUES), float(adapter.reward == "shaped")
    require_room(folder)
    write_weights(folder, OWN_DESIGN, weights, rule_sets, about, winning, shaping)
    return folder


def _setting_of(model: Any, name: str) -> Any:
    """An attribute of the model's environment, or None."""
    env = model.get_env() if hasattr(model, "get_env") else None
    return env.get_attr(name, 0)[0] if env is not None and env.has_attr(name) else None


def _rule_sets(given: Any, model: Any) -> list[Rules]:
    """The first is the one to save it for. Any others are those that it also learnt under."""
    rules = given or _setting_of(model, "rules")
    if not rules:
        raise InputError('there is no environment to tell its rules: add, say, rules="basic"')
    return [Rules.load(each) for each in (rules if isinstance(rules, list | tuple | Mapping) else [rules])]


def _tensors_of(network: Any) -> Weights:
    """Its weights as the league names them, so that a run can start from it."""
    tensors = network.state_dict() if isinstance(network, nn.Module) else {}
    return {
        f"net.{name}": np.array(without_torch(each))
        for name, each in tensors.items()
        if isinstance(each, Tensor) and each.layout == torch.strided and not (each.is_quantized or each.is_complex())
    }


def _common(adapter: Any) -> dict[str, Any]:
    """What either adapter says of its `Original`."""
    kind = adapter.observation.kind if isinstance(adapter.observation, WithRules) else adapter.observation
    if callable(kind):
        raise InputError(_NO_CODE)
    found = {
        "observation": one_of("observation of a network", kind, OBSERVATIONS),
        "reference": _as_policy(adapter),
        "greedy": adapter.deterministic,
        "value_name": None if remembers(adapter) or kind == "tactics" else VALUE_NAMES.get(adapter.reward),
        "initial": torch.as_tensor(adapter.initial_state(1)).detach().cpu().clone() if remembers(adapter) else None,
    }
    if isinstance(adapter.observation, WithRules):
        found["observe_rules"] = "board" if adapter.observation.board else True
    return found


def _as_policy(adapter: Any) -> Policy:
    def policy(observations: Any, masks: Any, state: Any) -> Answer:
        if state is None and remembers(adapter):
            state = np.array(without_torch(adapter.initial_state(len(masks))))
        logits, values, state = adapter.scores(observations, masks, state)
        return logits, values, state

    return policy


# A torch module


def _of_module(adapter: ModuleManager, rules: Rules) -> Original:
    network = unwrapped(adapter.module)

    def forward(observations: Tensor, masks: Tensor, state: Any) -> Any:
        returned = adapter.forward(observations, masks, state)
        first, values, state = (*(returned if isinstance(returned, tuple | list) else [returned]), None, None)[:3]
        is_value = isinstance(values, Tensor) and values.is_floating_point() and values.ndim in (1, 2)
        is_value = is_value and (values.ndim == 1 or [*map(int, values.shape[1:])] == [1])
        return getattr(first, "logits", first), values if is_value else None, state

    original = Original.declared_by(network, forward=forward, **_common(adapter))
    return _in_whole_numbers(original, rules) or original


def _in_whole_numbers(original: Original, rules: Rules) -> Original | None:
    """The same with the observations in their own dtype, as the league gives them, unless that changes its answers.

    That spares a graph the cast, and some networks index by them.
    """
    trial, network = Trial(rules, original.observation, original.observe_rules), original.module
    if trial.observations.dtype.kind == "f" or original.initial is not None:
        return None
    whole = Original(**{**vars(original), "forward": lambda seen, masks, _: (*network(seen, masks), None)})
    rows, answers = trial.layouts(False)[0], []
    with as_in_play(network):
        for each in (whole, original):
            try:
                answers.append(trial.answers(each.eagerly, rows))
            except Exception:  # the user's code
                if each is whole:
                    return None
                whole.reference = None  # it takes no floats, so it has no adapter
    return None if len(answers) == 2 and difference(answers[0], answers[1], trial.masks[rows], 1e-5) else whole


# A model of Stable-Baselines3


def _of_model(adapter: ModelManager) -> Original:
    """It goes through the policy's `get_distribution` or Q-network, since a subclass may replace any part beneath."""
    policy, scale = adapter.policy, adapter._value_scale()
    net = getattr(policy, "net", None)
    is_its_net = getattr(type(policy), "get_distribution", None) is SquarePolicy.get_distribution
    common = _common(adapter)

    def with_masks(method: Any, seen: Any, masks: Tensor) -> Any:
        return (
            method(seen, action_masks=masks) if "action_masks" in inspect.signature(method).parameters else method(seen)
        )

    def forward(observations: Tensor, masks: Tensor, state: Any) -> Any:
        seen: Any = {OBSERVATION: observations, MASK: masks.to(torch.int8)} if adapter.is_paired else observations
        if adapter.normalise is not None:
            seen = _normalised(*adapter.normalise.args, seen)
        if is_its_net:  # once for both outputs, and on any board
            logits, values = policy.net(seen, masks)
            return logits, scale * values, None
        if not hasattr(policy, "get_distribution"):
            return policy.q_net(seen) if hasattr(policy, "q_net") else policy.quantile_net(seen).mean(dim=1), None, None
        if state is not None:
            memory = tuple(each.contiguous() for each in state.permute(1, 2, 0, 3).unbind())
            distribution, memory = policy.get_distribution(seen, memory, torch.zeros_like(state[:, 0, 0, 0]))
            return distribution.distribution.logits, None, torch.stack(tuple(memory)).permute(2, 0, 1, 3)
        logits = with_masks(policy.get_distribution, seen, masks).distribution.logits
        return logits, scale * with_masks(policy.predict_values, seen, masks) if common["value_name"] else None, None

    any_board = is_its_net and adapter.normalise is None and getattr(net, "any_board", False) is True
    common.setdefault("observe_rules", False)
    return Original.declared_by(net, module=policy, forward=forward, any_board=any_board, **common)


def _normalised(moments: Any, epsilon: float, clip: float, seen: Any) -> Any:
    """What `VecNormalize` does, in torch. It works in float64, since it may divide by a very small spread."""
    if isinstance(moments, dict):
        return seen | {key: _normalised(each, epsilon, clip, seen[key]) for key, each in moments.items()}
    mean, spread = (torch.tensor(each, dtype=torch.float64) for each in (moments.mean, np.sqrt(moments.var + epsilon)))
    return ((seen.double() - mean) / spread).float().clamp(-float(clip), float(clip))
