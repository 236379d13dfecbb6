"""The planner: it tries plans on copies of the match, and a value network rates the positions that they lead to.

This file is the design: a policy network over the look-ahead's options, and its settings. Imports go one way, from
here to `lookahead`, `value_network` and `features`. A compiled function's parameters are first what it reads, and
then the records that it writes. docs/planner.md follows one turn through them all.
"""

from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field

from soccero_agents.core.plans import Scores
from soccero_agents.managers.networks import (
    FULL_WIDTH,
    REPLIES,
    Layers,
    Network,
    SearchWidth,
    Settings,
    Steps,
    Weights,
    relu,
)
from soccero_agents.managers.planner.lookahead.decision import MAX_FINALISTS
from soccero_agents.managers.planner.lookahead.shortlist import DECISION_FEATURES, OPTION_FEATURES, Shortlist, shortlist
from soccero_agents.managers.planner.value_network import STORED_AS, build_value
from soccero_gym import InputError, Rules
from soccero_gym.compiling import Array
from soccero_gym.compiling.vectors import LANES
from soccero_gym.files import Whole
from soccero_gym.toolkit import tables_of

__all__ = ["PLAYING_WIDTH", "PlannerNetwork", "PlannerSettings"]

PLAYING_WIDTH = 16  # a saved planner's search width

PlannerUnits = Annotated[Whole, Field(ge=4, le=LANES)]


def _replies_in(weights: Weights) -> int:
    stored = weights.get(REPLIES, np.zeros(1)).tolist()
    if stored not in ([count] for count in range(MAX_FINALISTS + 1)):
        raise InputError(f"the tensor {REPLIES} must hold one whole number, from 0 to {MAX_FINALISTS}")
    return int(stored[0])


class PlannerSettings(Settings):
    takes_shaping: ClassVar[bool] = False

    width: PlannerUnits = 64  # this and `units` are the layers of the value network
    units: PlannerUnits = 64
    sample: SearchWidth = 3  # the search width at the start of training
    sample_steps: Steps = 1_000_000
    replies: Annotated[Whole, Field(ge=0, le=MAX_FINALISTS)] = 0  # in play, not in training

    @property
    def snapshot_width(self) -> int:
        return 2 * self.sample

    def search_width_after(self, steps: int) -> int:
        """Hasty play teaches most at first. In the end the value network has to know the play of a saved manager."""
        first = self.sample or PLAYING_WIDTH
        return max(first, min(PLAYING_WIDTH, first + steps // self.sample_steps))

    @classmethod
    def to_continue(cls, weights: Weights) -> dict[str, Any]:
        """A trained value network is used to careful play, so the search starts wide."""
        sizes = {"width": weights[f"{STORED_AS}.parts"].shape[-1], "units": weights[f"{STORED_AS}.upper"].shape[-1]}
        return {**sizes, "sample": PLAYING_WIDTH // 2, "replies": _replies_in(weights)}


class PlannerNetwork(Network):
    """Picks from the planner's shortlist: its order is the prior, which a small network corrects."""

    sharpness = 3.0  # it explores only while it learns
    playout_width = 4
    trust = 0.0005

    def __init__(self, weights: Weights, rules: Rules) -> None:
        super().__init__(weights, rules)
        self.value_function = build_value(weights, rules.board)
        self.replies = _replies_in(weights)
        self.layers = Layers(weights)
        units = self.layers.add("option", OPTION_FEATURES)
        self.layers.add("shift", DECISION_FEATURES, units)
        self.layers.add("logit", units, 1)
        self.layers.add("value", self.layers.add("critic", DECISION_FEATURES), 1)

    def score(self, states: Array, width: int, with_values: bool) -> Scores:
        return self.scores_of(self.shortlist(states, width), with_values)

    def shortlist(self, states: Array, width: int) -> Shortlist:
        """It looks at replies only at its full width."""
        effort = (PLAYING_WIDTH, self.replies) if width == FULL_WIDTH else (width, 0)
        return shortlist(states, tables_of(self.rules).base, self.value_function, *effort)

    def scores_of(self, found: Shortlist, with_values: bool) -> Scores:
        layers = self.layers
        listed = found.plans[..., 0] >= 0
        counts = listed.sum(axis=1)
        context = layers("shift", found.decisions).repeat(counts, axis=0)  # a bias for each option's hidden layer
        units = relu(layers("option", found.options[listed], context))
        logits = self.sharpness * (found.priors[listed] + layers("logit", units)[:, 0])
        values = np.empty(0)
        if with_values:
            values = found.estimates + layers("value", relu(layers("critic", found.decisions)))[:, 0]
        return Scores(logits, found.plans[listed], np.concatenate([[0], np.cumsum(counts)]), values)
