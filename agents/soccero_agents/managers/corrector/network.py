"""The corrector as a design: its options, the network that corrects their worths, and its settings."""

from typing import Annotated, Any, ClassVar, NamedTuple

import numpy as np
from pydantic import Field

from soccero_agents.managers.common.choosing import choose
from soccero_agents.managers.common.design import (
    END,
    GUIDE,
    Network,
    Scores,
    SearchWidth,
    Settings,
    Units,
    Weights,
)
from soccero_agents.managers.common.layers import Layers, relu
from soccero_agents.managers.common.plans import Plans, ball_plans
from soccero_agents.managers.corrector.ends import END_FEATURES, describe_ends
from soccero_agents.managers.planner.network import PlannerNetwork
from soccero_gym import Games, Rules
from soccero_gym.compiling import Array
from soccero_gym.files.models import Real
from soccero_gym.toolkit import tables_of

SHARPNESS = 10_000.0  # logits for each unit of worth: a saved corrector all but always plays its best plan


class CorrectorSettings(Settings):
    shared_defaults: ClassVar[dict[str, Any]] = {"matches": 256, "epochs": 2, "fade_steps": 1, "averaging": 0.9}
    takes_shaping: ClassVar[bool] = False
    unused: ClassVar[tuple[str, ...]] = ("clip", "entropy")

    guide: str = "champion-v1"
    units: Units = 64
    sample: SearchWidth = 3  # the guide's search width in training
    exploring: Annotated[Real, Field(ge=0, le=1)] = 0.25  # the share of plans that are drawn at random


class Options(NamedTuple):
    plans: Plans  # in the order of their decisions
    worths: Array  # to the guide
    features: Array
    starts: Array


def list_options(guide: PlannerNetwork, states: Array, width: int) -> Options:
    """With the ball, the guide's plans and every plain one. Otherwise only the guide's choice."""
    found = guide.shortlist(states, width)
    scores = guide.scores_of(found, with_values=False)
    plain = ball_plans(Games.wrap(guide.rules, states))
    owners = np.repeat(np.arange(len(states)), np.diff(scores.starts))
    kept = np.isin(owners, plain.owners)
    kept[choose(scores.logits, scores.starts, np.full(len(states), -1.0))[1]] = True
    own_worths = found.worths[found.plans[..., 0] != END][kept]
    plans = Plans(owners[kept], scores.plans[kept]).join(plain)
    worths, features = describe_ends(states, plans, tables_of(guide.rules).base, guide.value_function)
    places = np.arange(len(worths)) - np.searchsorted(plans.owners, plans.owners)
    worths[places < np.bincount(owners[kept])[plans.owners]] = own_worths
    known = ~np.isnan(worths)
    plans = Plans(plans.owners[known], plans.actions[known])
    return Options(plans, worths[known], features[known], np.searchsorted(plans.owners, np.arange(len(states) + 1)))


class CorrectorNetwork(Network):
    playout_width = PlannerNetwork.playout_width
    trust = 1 / SHARPNESS

    def __init__(self, weights: Weights, rules: Rules) -> None:
        super().__init__(weights, rules)
        own = {name.removeprefix(GUIDE): each for name, each in weights.items() if name.startswith(GUIDE)}
        self.guide = PlannerNetwork(own, rules)
        self.layers = Layers(weights)
        self.layers.add("correction", self.layers.add("end", END_FEATURES), 1)

    def score(self, states: Array, width: int, with_values: bool) -> Scores:
        options = list_options(self.guide, states, width)
        worths = options.worths + self.layers("correction", relu(self.layers("end", options.features)))[:, 0]
        values = np.maximum.reduceat(worths, options.starts[:-1])
        logits = SHARPNESS * (worths - values[options.plans.owners])
        # Scores have one option for each first action, which is its best plan.
        order = np.lexsort((-worths, options.plans.actions[:, 0], options.plans.owners))
        keys = options.plans.owners * self.rules.board.actions + options.plans.actions[:, 0]
        best = order[np.unique(keys[order], return_index=True)[1]]
        starts = np.searchsorted(options.plans.owners[best], np.arange(len(states) + 1))
        return Scores(logits[best], options.plans.actions[best], starts, values)
