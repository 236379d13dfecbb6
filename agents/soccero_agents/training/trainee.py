"""What a run trains: its design's recipe and its policy, as the learner and each worker make them."""

import pkgutil
from typing import Any, NamedTuple

import torch
from stable_baselines3.common.utils import set_random_seed

from soccero_agents.managers.common.design import Weights
from soccero_agents.managers.designs import DESIGNS, OWN_DESIGN
from soccero_agents.policies.common.recipe import Recipe
from soccero_agents.policies.common.self_play import Setup
from soccero_agents.policies.common.source import Source
from soccero_agents.training.config import Config
from soccero_gym import InputError, Manager
from soccero_gym.compiling import Array
from soccero_gym.seeds import stream_from

ADAM = {"eps": 1e-6, "betas": (0.9, 0.99), "fused": True}

Tensors = dict[str, Array]


class Brief(NamedTuple):
    """What stays the same throughout a run."""

    config: Config
    seed: int
    network: Source | None  # the user's own
    target: Manager | None  # the config's `opponent`


class Trainee:
    def __init__(self, brief: Brief, device: torch.device) -> None:
        config = brief.config
        if config.policy == OWN_DESIGN and brief.network is None:
            raise InputError(
                "name the network to train with --network module:Class; a file cannot, since none runs code"
            )
        torch.set_num_threads(config.threads)
        # A wide masked softmax can fail torch's check that it sums to 1, through rounding alone.
        torch.distributions.Distribution.set_default_validate_args(False)
        kind: type[Recipe] = pkgutil.resolve_name(f"soccero_agents.policies.{DESIGNS[config.policy].recipe}")
        one_opponent = config.opponent is not None
        self.recipe = kind(Setup(config.rules, config.discount, one_opponent, config.device, config.own, brief.network))
        seats = kind.env.kick_off(config.rules, 1, 0).seats
        spaces = seats.single_observation_space, seats.single_action_space
        arguments = {**self.recipe.policy_arguments(), "optimizer_kwargs": dict(ADAM)}
        set_random_seed(stream_from(brief.seed, "weights") >> 32)
        self.policy: Any = kind.policy(*spaces, lambda _: config.learning_rate, **arguments).to(device)
        self.parameters = [each for each in self.policy.parameters() if each.requires_grad]

    def _tensors(self) -> dict[str, torch.Tensor]:
        tensors: dict[str, torch.Tensor] = self.policy.state_dict()
        return tensors

    def weights(self) -> Tensors:
        return {name: tensor.cpu().numpy().copy() for name, tensor in self._tensors().items()}

    def buffers(self) -> Tensors:
        """The weights that no gradient changes, such as a batch norm's statistics."""
        found = dict(self.policy.named_buffers())
        saved = self._tensors() if found else {}
        return {name: tensor.cpu().numpy().copy() for name, tensor in found.items() if name in saved}

    def load(self, weights: Weights) -> None:
        """All of them, or some."""
        tensors = self._tensors() if weights else {}
        for name, array in weights.items():
            tensors[name].copy_(torch.from_numpy(array if array.flags.writeable else array.copy()))
