"""Training a network from observations and masks to logits and values: the user's own, or the stock MLP."""

import copy
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from gymnasium import spaces
from torch import Tensor, nn

from soccero_agents.managers.networks import Weights
from soccero_agents.managers.onnx_file import RETURNS
from soccero_agents.policies.export import export
from soccero_agents.policies.policy import LegalDistribution, Observations, Policy, initialise
from soccero_agents.policies.self_play import Setup
from soccero_gym import Games, InputError, Rules
from soccero_gym.compiling import Array
from soccero_gym.envs import TwoSeats
from soccero_gym.errors import blaming, describe_error, one_of, shown
from soccero_gym.files import reading
from soccero_gym.managers.modules import playing
from soccero_gym.observations import WithRules, observation_space
from soccero_gym.references import REFERENCE, imported

OBSERVATIONS = ("vector", "grid", "squares")  # those that go with the whole action space


class Source(NamedTuple):
    """Where a user's network comes from. Only the command line or a Python call can name one, never a file."""

    name: str  # "module:Class", which a run records and never imports
    maker: Any  # called with the observation space and the action space

    @classmethod
    def of(cls, network: Any) -> "Source":
        """From a class, or from "module:Class"."""
        if isinstance(network, Source):
            return network
        maker = imported(network) if isinstance(network, str) and REFERENCE.fullmatch(network) else network
        if not callable(maker):
            raise InputError(f"network must be a torch.nn.Module class, or module:Class, not {shown(maker)}")
        named = maker if hasattr(maker, "__qualname__") else getattr(maker, "func", type(maker))
        return cls(f"{named.__module__}:{named.__qualname__}", maker)

    @property
    def defaults(self) -> Any:
        """The settings that suit it. A `functools.partial` has those of its class."""
        return getattr(self.maker, "defaults", getattr(getattr(self.maker, "func", None), "defaults", {}))


def observation_of(network: Any) -> str:
    return one_of("observation of a network", getattr(network, "observation", "vector"), OBSERVATIONS)


def observer_of(network: Any, rules: Rules) -> tuple[spaces.Box, Callable[[Games], Array]]:
    """The space of what the network, or its class, asks to be shown, and the function that makes it."""
    kind, with_rules = observation_of(network), getattr(network, "observe_rules", False)
    if with_rules not in (False, True, "board"):
        raise InputError(f'its observe_rules must be True, False or "board", not {shown(with_rules)}')
    if not with_rules:
        return observation_space(rules.board, kind), lambda games: games.observations(kind)
    observer = WithRules(rules, kind, board=with_rules == "board")
    return observer.space, lambda games: observer(games, games.to_move)


def make_network(maker: Any, rules: Rules) -> nn.Module:
    """`maker(observation_space, action_space)`. It is made twice if its `__init__` chooses another observation."""
    first = observer_of(getattr(maker, "func", maker), rules)[0]
    network = _made(maker, rules, first)
    if (space := observer_of(network, rules)[0]) != first:
        network = _made(maker, rules, space)
    if hasattr(network, "initial_state"):
        raise InputError("it remembers, and the league shuffles decisions; train it in a loop of your own")
    _try_out(network, rules)
    if not any(each.requires_grad for each in network.parameters()):
        raise InputError("it has no parameters to train")
    return network


def _made(maker: Any, rules: Rules, space: spaces.Box) -> nn.Module:
    if isinstance(maker, nn.Module):
        raise InputError("give the class of the network, not one that is made already")
    try:
        network = maker(space, spaces.Discrete(rules.board.actions))
    except Exception as error:  # the user's code
        raise InputError(f"making it from (observation_space, action_space) failed: {describe_error(error)}") from error
    if not isinstance(network, nn.Module):
        raise InputError(f"it must be a torch.nn.Module, not {shown(network)}")
    return network


def _try_out(network: nn.Module, rules: Rules) -> None:
    """The shapes of its answer. Its export goes on to check it on whole matches."""
    games = Games.new(rules, 7, seed=0)
    observations, masks = (
        torch.from_numpy(observer_of(network, rules)[1](games)),
        torch.from_numpy(games.action_masks()),
    )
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
        if not numbers.isfinite().all():
            raise InputError(f"its {name} hold a NaN or an infinity")


class MaskedPolicy(Policy):
    """Its `forward(observations, masks)` gives a logit for every action, and the values."""

    def distribution(self, observations: Observations) -> tuple[LegalDistribution, Tensor]:
        logits, values = self(observations["observations"], observations["masks"])
        return LegalDistribution(logits, observations["masks"]), values.float()

    def act(self, observations: Observations) -> tuple[Tensor, Tensor, Tensor]:
        distribution, values = self.distribution(observations)
        actions = distribution.sample()
        return actions, distribution.log_prob(actions), values

    def evaluate(self, observations: Observations, actions: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        distribution, values = self.distribution(observations)
        return distribution.log_prob(actions), distribution.entropy(), values

    def values(self, observations: Observations) -> Tensor:
        return self.distribution(observations)[1]


class NetworkPolicy(MaskedPolicy):
    """A user's network. Its manager is the network exported to ONNX, beside the tensors that training goes on from."""

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        if setup.network is None:
            raise InputError("name the network to train with --network module:Class; a file cannot, as none runs code")
        with reading(setup.network.name):
            self.net = make_network(setup.network.maker, setup.rules)
            shown_space = TwoSeats(setup.rule_sets, 1, seed=0, **self.seat_arguments()).single_observation_space
            if shown_space.shape != observer_of(self.net, setup.rules)[0].shape:
                raise InputError('these rule sets differ in their boards, so it must say observe_rules = "board"')

    def forward(self, observations: Tensor, masks: Tensor) -> Any:
        with blaming(f"the network {self.setup.network.name}"):
            return self.net(observations, masks)

    def seat_arguments(self) -> dict[str, Any]:
        return super().seat_arguments() | {
            "observation": observation_of(self.net),
            "observe_rules": getattr(self.net, "observe_rules", False),
        }

    def export(self, weights: Weights) -> Weights:
        latest = copy.deepcopy(self.state_dict())
        self.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
        try:
            with reading(self.setup.network.name):
                return {**weights, **export(self.net, self.setup.rules, RETURNS)}
        finally:
            self.load_state_dict(latest)


class MlpPolicy(MaskedPolicy):
    """Stable-Baselines3's `MlpPolicy`, with its tensors' names and its first weights."""

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        board, width, units = setup.rules.board, setup.settings.width, setup.settings.units
        (inputs,) = observation_space(board, "vector").shape
        self.mlp_extractor = nn.ModuleDict(
            {
                name: nn.Sequential(nn.Linear(inputs, width), nn.Tanh(), nn.Linear(width, units), nn.Tanh())
                for name in ("policy_net", "value_net")
            }
        )
        self.action_net = nn.Linear(units, board.actions)
        self.value_net = nn.Linear(units, 1)
        hidden = [each for each in self.mlp_extractor.modules() if isinstance(each, nn.Linear)]
        initialise({**dict.fromkeys(hidden, math.sqrt(2)), self.action_net: 0.01, self.value_net: 1})

    def forward(self, observations: Tensor, masks: Tensor) -> tuple[Tensor, Tensor]:
        actor, critic = (body(observations) for body in self.mlp_extractor.values())
        return self.action_net(actor), self.value_net(critic)[:, 0]
