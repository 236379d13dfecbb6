"""Where a user's own network comes from. Only the command line or a Python call can name one, never a file."""

from typing import Any, NamedTuple

from soccero_gym import InputError
from soccero_gym.errors import shown
from soccero_gym.references import REFERENCE, imported


class Source(NamedTuple):
    name: str  # "module:Class", which a run records and never imports
    maker: Any  # called with the observation space and the action space


def source_of(network: Any) -> Source:
    """From a class, or from "module:Class"."""
    maker = imported(network) if isinstance(network, str) and REFERENCE.fullmatch(network) else network
    if not callable(maker):
        raise InputError(f"network must be a torch.nn.Module class, or module:Class, not {shown(maker)}")
    named = maker if hasattr(maker, "__qualname__") else getattr(maker, "func", type(maker))
    return Source(f"{named.__module__}:{named.__qualname__}", maker)
