"""What a design of trained manager provides: a network that plays, and the settings that it is trained with."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, NamedTuple

import numpy as np
from pydantic import Field

from soccero_gym import Rules
from soccero_gym.compiling import Array
from soccero_gym.files.models import Model, Whole

Weights = Mapping[str, Array]
Units = Annotated[Whole, Field(ge=4, le=1024)]
SearchWidth = Annotated[Whole, Field(ge=0, le=2048)]
Steps = Annotated[Whole, Field(ge=1, le=10**15)]

GRAPH = "onnx"  # among weights: the bytes of an ONNX graph, if they have one
REPLIES = "replies"  # among weights: how many plans a planner looks at the replies to, if any
GUIDE = "guide."  # among weights: how the names of a frozen network's begin, if the design builds on one
UNTRAINED = (GRAPH, REPLIES, GUIDE)
END = -1  # pads a plan
ABSENT = -1e9  # the logit of a place in a list that no option fills
FULL_WIDTH = 0  # stands for the search width with which the design's saved managers play
NARROWEST = 1


class Scores(NamedTuple):
    """The options of decision `i` are the entries from `starts[i]` up to `starts[i + 1]`."""

    logits: Array
    plans: Array  # an option's actions up to the next roll or the end of the turn, padded with END
    starts: Array
    values: Array  # the return that the mover expects; empty unless asked for

    @property
    def actions(self) -> Array:
        return self.plans[:, 0].astype(np.int64)


class Network(ABC):
    """A design's weights, ready to play without torch."""

    sharpness = 1.0  # the factor by which its logits exceed those that it was trained with
    playout_width = FULL_WIDTH  # its search width inside the playouts of `+search`
    trust = 0.005  # the goals that those playouts must gain to overrule a policy that is e times as sure

    def __init__(self, weights: Weights, rules: Rules) -> None:
        self.weights = weights
        self.rules = rules

    def __reduce__(self) -> tuple[Any, ...]:
        """Workers are sent the weights, which are smaller than what is built from them."""
        return type(self), (self.weights, self.rules)

    @classmethod
    def fits_any_board(cls, weights: Weights) -> bool:
        """Whether those weights make sense on a board that they were not trained on."""
        return False

    @abstractmethod
    def score(self, states: Array, width: int, with_values: bool) -> Scores:
        """The options of each unfinished match. A `width` other than FULL_WIDTH may look at fewer."""


class Settings(Model):
    """The settings of a config that only this design has."""

    shared_defaults: ClassVar[dict[str, Any]] = {}  # where the other settings' defaults do not suit it
    takes_shaping: ClassVar[bool] = True
    unused: ClassVar[tuple[str, ...]] = ()  # of the other settings

    @property
    def snapshot_width(self) -> int:
        """The search width of the league's frozen snapshots."""
        return FULL_WIDTH

    @classmethod
    def to_continue(cls, weights: Weights) -> dict[str, Any]:
        """The settings for training on from those weights."""
        return {}


def legal_scores(logits: Array, masks: Array, values: Array) -> Scores:
    """Every legal action as an option, from logits by match and action."""
    starts = np.concatenate([[0], np.cumsum(masks.sum(axis=1))])
    return Scores(logits[masks], masks.nonzero()[1][:, None], starts, values)
