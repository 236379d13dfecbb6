"""`save_manager`: from a model that was trained elsewhere to a manager for every command."""

import contextlib
import inspect
from collections.abc import Mapping
from dataclasses import replace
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
from soccero_gym import InputError, Rules
from soccero_gym.errors import one_of, shown
from soccero_gym.files import AnyPath, reading, user_path
from soccero_gym.managers import ModelManager, ModuleManager, remembers
from soccero_gym.managers.adapters import module_manager
from soccero_gym.managers.models import is_model
from soccero_gym.managers.modules import unwrapped
from soccero_gym.managers.protocol import without_torch
from soccero_gym.observations import WithRules
from soccero_gym.observations.kinds import ALL_KINDS, observation_dtype

VALUE_NAMES = {"goals": RETURNS, "shaped": RETURNS, "outcome": VALUES}  # by the reward that was learnt
_STOCK = ("stable_baselines3.", "sb3_contrib.", "soccero_agents.")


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
    if isinstance(model, torch.export.ExportedProgram):
        model = model.module()
    if not (is_model(model) or isinstance(model, nn.Module | ModelManager | ModuleManager)):
        raise InputError(f"save_manager takes a Stable-Baselines3 model or a network, not {shown(model)}")
    rule_sets = _rule_sets(rules, model)
    if is_model(model):
        adapter: Any = ModelManager(model, rule_sets[0])
    else:
        adapter = module_manager(unwrapped(model), rule_sets[0]) if isinstance(model, nn.Module) else model
    if isinstance(adapter, ModelManager):
        network = getattr(adapter.policy, "net", None)
        about: dict[str, Any] = {"algorithm": adapter.name, "policy": type(adapter.policy).__name__}
        about |= {"steps": int(model.num_timesteps)} if hasattr(model, "num_timesteps") else {}
    else:
        network, about = unwrapped(adapter.module), {"policy": adapter.name}
    with reading(about["policy"]):
        original = (_of_model if isinstance(adapter, ModelManager) else _of_module)(adapter, rule_sets[0])
        weights = {**graph_of(original, rule_sets[0]), **_tensors_of(network)}
    winning, shaping = RESULT_ALONE * (original.value_name == VALUES), float(adapter.reward == "shaped")
    require_room(folder)
    write_weights(folder, OWN_DESIGN, weights, rule_sets, about, winning, shaping)
    return folder


def _rule_sets(given: Any, model: Any) -> list[Rules]:
    """The first is the one to save it for. Any others are those that it also learnt under."""
    env = model.get_env() if hasattr(model, "get_env") else None
    rules = given or (env.get_attr("rules", 0)[0] if env is not None and env.has_attr("rules") else None)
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
        raise InputError("a saved manager holds no code, so it cannot compute an observation of one's own")
    found = {
        "observation": one_of("observation of a network", kind, ALL_KINDS),
        "reference": _as_policy(adapter),
        "greedy": adapter.deterministic,
        "value_name": None if remembers(adapter) or kind == "tactics" else VALUE_NAMES.get(adapter.reward),
        "initial": torch.as_tensor(adapter.initial_state(1)).detach().cpu().clone() if remembers(adapter) else None,
    }
    with_rules = isinstance(adapter.observation, WithRules) and ("board" if adapter.observation.board else True)
    return found | {"observe_rules": with_rules}


def _as_policy(adapter: Any) -> Policy:
    def policy(observations: Any, masks: Any, state: Any) -> Answer:
        if state is None and remembers(adapter):
            state = np.array(without_torch(adapter.initial_state(len(masks))))
        logits, values, state = adapter.scores(observations, masks, state)
        return logits, values, state

    return policy


def _answers(original: Original, rules: Rules) -> Any:
    """To the positions of a trial, or None if it cannot run."""
    trial = Trial(rules, original.observation, original.observe_rules)
    with as_in_play(original.module), contextlib.suppress(Exception):  # the user's code
        return trial.answers(original.eagerly, trial.layouts(False)[0])
    return None


def _quicker(original: Original, shortcut: Original, rules: Rules) -> Original:
    """The shortcut, which makes a quicker graph, if it gives the same answers, or if it alone can run."""
    if (short := _answers(shortcut, rules)) is None:
        return original
    if (full := _answers(original, rules)) is None:
        return replace(shortcut, reference=None)
    masks = Trial(rules, original.observation).masks.reshape(*full[0].shape[:2], -1)
    is_same = full[0].shape == short[0].shape == masks.shape and not difference(full, short, masks, 1e-5)
    return shortcut if is_same else original


def _of_module(adapter: ModuleManager, rules: Rules) -> Original:
    network = unwrapped(adapter.module)

    def forward(observations: Tensor, masks: Tensor, state: Any) -> Any:
        returned = adapter.forward(observations, masks, state)
        parts: list[Any] = [*returned] if isinstance(returned, tuple | list) else [returned]
        parts += [None, None]
        first, values, state = parts[:3]
        is_value = isinstance(values, Tensor) and values.is_floating_point() and values.ndim in (1, 2)
        is_value = is_value and (values.ndim == 1 or [*map(int, values.shape[1:])] == [1])
        return getattr(first, "logits", first), values if is_value else None, state

    original = Original.declared_by(network, forward=forward, **_common(adapter))
    if remembers(adapter) or observation_dtype(rules.board, original.observation).kind == "f":
        return original
    # The adapter gives floats. The league gives whole numbers as they are, and some networks index by them.
    return _quicker(original, replace(original, forward=lambda seen, masks, _: (*network(seen, masks), None)), rules)


def _of_model(adapter: ModelManager, rules: Rules) -> Original:
    """It goes through the policy's `get_distribution` or Q-network, since a subclass may replace any part beneath."""
    policy, scale, common = adapter.policy, adapter.value_scale(), _common(adapter)
    net = getattr(policy, "net", None)

    def prepared(observations: Tensor, masks: Tensor) -> Any:
        seen = {OBSERVATION: observations, MASK: masks.to(torch.int8)} if adapter.is_paired else observations
        return seen if adapter.normalise is None else _normalised(seen, *adapter.normalise.args)

    def forward(observations: Tensor, masks: Tensor, state: Any) -> Any:
        seen = prepared(observations, masks)
        if not hasattr(policy, "get_distribution"):
            return policy.q_net(seen) if hasattr(policy, "q_net") else policy.quantile_net(seen).mean(dim=1), None, None
        if state is not None:
            memory = tuple(each.contiguous() for each in state.permute(1, 2, 0, 3).unbind())
            distribution, memory = policy.get_distribution(seen, memory, torch.zeros_like(state[:, 0, 0, 0]))
            return distribution.distribution.logits, None, torch.stack(tuple(memory)).permute(2, 0, 1, 3)
        logits = _with_masks(policy.get_distribution, seen, masks).distribution.logits
        return logits, scale * _with_masks(policy.predict_values, seen, masks) if common["value_name"] else None, None

    def beneath(observations: Tensor, masks: Tensor, _: Any) -> Any:
        """One pass for both outputs, without the distribution, which costs more than a small MLP."""
        seen = prepared(observations, masks)
        if net is not None:
            logits, values = net(seen, masks)
            return logits, scale * values, None
        features = policy.extract_features(seen)
        for_actor, for_critic = (features, features) if policy.share_features_extractor else features
        values = policy.value_net(policy.mlp_extractor.forward_critic(for_critic))
        return policy.action_net(policy.mlp_extractor.forward_actor(for_actor)), scale * values, None

    original = Original.declared_by(net, module=policy, forward=forward, any_board=False, **common)
    methods = (getattr(policy, name, None) for name in ("get_distribution", "_get_action_dist_from_latent"))
    if remembers(adapter) or not all(str(getattr(each, "__module__", "")).startswith(_STOCK) for each in methods):
        return original
    any_board = adapter.normalise is None and getattr(net, "any_board", False) is True
    return _quicker(original, replace(original, forward=beneath, any_board=any_board), rules)


def _with_masks(method: Any, seen: Any, masks: Tensor) -> Any:
    return method(seen, action_masks=masks) if "action_masks" in inspect.signature(method).parameters else method(seen)


def _normalised(seen: Any, moments: Any, epsilon: float, clip: float) -> Any:
    """What `VecNormalize` does, in torch. It works in float64, since it may divide by a very small spread."""
    if isinstance(moments, dict):
        return seen | {key: _normalised(seen[key], each, epsilon, clip) for key, each in moments.items()}
    mean, spread = (torch.tensor(each, dtype=torch.float64) for each in (moments.mean, np.sqrt(moments.var + epsilon)))
    return ((seen.double() - mean) / spread).float().clamp(-float(clip), float(clip))
