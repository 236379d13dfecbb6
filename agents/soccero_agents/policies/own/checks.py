"""Making a user's network, and trying it on real positions before anything depends on it."""

from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from torch import nn

from soccero_gym import Games, InputError, Rules, load_manager
from soccero_gym.compiling import Array
from soccero_gym.errors import describe_error, one_of, shown
from soccero_gym.managers.modules import playing
from soccero_gym.observations.kinds import OBSERVATIONS, observation_space

TRIAL_MATCHES = 48


def observation_of(network: Any) -> str:
    return one_of("observation of a network", getattr(network, "observation", "vector"), OBSERVATIONS)


def make_network(maker: Any, rules: Rules) -> nn.Module:
    """`maker(observation_space, action_space)`. It is made twice if its `__init__` chooses another observation."""
    network = _made(maker, rules, observation_of(maker))
    if observation_of(network) != observation_of(maker):
        network = _made(maker, rules, observation_of(network))
    outputs_on(network, trial_games(rules))
    if not any(each.requires_grad for each in network.parameters()):
        raise InputError("it has no parameters to train")
    return network


def _made(maker: Any, rules: Rules, observation: str) -> nn.Module:
    if isinstance(maker, nn.Module):
        raise InputError("give the class of the network, not one that is made already")
    try:
        network = maker(observation_space(rules.board, observation), spaces.Discrete(rules.board.actions))
    except Exception as error:  # the user's code
        raise InputError(f"making it from (observation_space, action_space) failed: {describe_error(error)}") from error
    if not isinstance(network, nn.Module):
        raise InputError(f"it must be a torch.nn.Module, not {shown(network)}")
    return network


def trial_games(rules: Rules) -> Games:
    """Unfinished matches in many phases: match `i` has had `i` random moves."""
    games = Games.new(rules, TRIAL_MATCHES, seed=0)
    chance = load_manager("random", rules)
    rng = np.random.default_rng(0)
    for first in range(1, TRIAL_MATCHES):
        games.step(chance.act(None, games.action_masks()[first:], rng), slice(first, None))
    return games[np.flatnonzero(~games.over)]


def inputs_for(network: nn.Module, games: Games) -> tuple[torch.Tensor, torch.Tensor]:
    return torch.from_numpy(games.observations(observation_of(network))), torch.from_numpy(games.action_masks())


def outputs_on(network: nn.Module, games: Games) -> tuple[Array, Array]:
    """The logits of the legal actions, and the values."""
    observations, masks = inputs_for(network, games)
    try:
        with playing(network):
            outputs = network(observations, masks)
    except Exception as error:  # the user's code
        given = f"{observations.dtype} of shape {tuple(observations.shape)}"
        raise InputError(f"forward(observations, masks) failed on {given}: {describe_error(error)}") from error
    if not isinstance(outputs, tuple | list) or len(outputs) != 2 or not all(map(torch.is_tensor, outputs)):
        raise InputError(f"forward must return two tensors, (logits, values), not a {type(outputs).__name__}")
    logits, values = outputs
    for name, found, wanted in (("logits", logits.shape, masks.shape), ("values", values.shape, masks.shape[:1])):
        if found != wanted:
            raise InputError(f"its {name} have shape {tuple(found)}, not {tuple(wanted)}, for {len(games)} matches")
    for name, numbers in (("logits of legal actions", logits[masks]), ("values", values)):
        if numbers.dtype != torch.float32:
            raise InputError(f"its {name} are {numbers.dtype}, not torch.float32")
        if not numbers.isfinite().all():
            raise InputError(f"its {name} hold a NaN or an infinity")
    return logits[masks].numpy(), values.numpy()
