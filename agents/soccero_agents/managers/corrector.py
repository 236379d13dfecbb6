"""The corrector: a frozen planner, and a small network that learns where its value is wrong about one opponent."""

import math
from typing import Annotated, Any, ClassVar, NamedTuple

import numpy as np
from pydantic import Field

from soccero_agents.core.plans import END, Plans, Scores, ball_plans, choose
from soccero_agents.managers.networks import GUIDE, Layers, Network, SearchWidth, Settings, Units, Weights, relu
from soccero_agents.managers.planner import PlannerNetwork
from soccero_agents.managers.planner.features.perspective import ball_or_spot
from soccero_agents.managers.planner.lookahead.decision import DECISION, after_plan, read_decision, worth
from soccero_agents.managers.planner.value_network import ValueFunction, Valuer, ValuerArrays, value
from soccero_agents.managers.shared import blank, on, put
from soccero_gym import Games, Rules
from soccero_gym.compiling import Array, compiled, kernel
from soccero_gym.files import Real
from soccero_gym.toolkit import OVER, STATE, State, Tables, in_frame, tables_of, x_of, y_of

# Where a plan leaves the ball, and what the guide takes that to be worth.

# The network's inputs, which are frozen with the saved format. Unlike a planner's, they tell left from right.
COLUMNS, ROWS = 5, 7  # of the knots between which the ball's place is shared
KNOTS = COLUMNS * ROWS
FACTS = 6
END_FEATURES = FACTS + 2 * KNOTS


@compiled
def write_end(state: State, tables: Tables, valuer: Valuer, side: int, out: Array) -> None:
    """For the position last valued. The ball's place is given twice: as it is, and times the chance of the shot."""
    description = valuer.description
    attacks = description.attack_view.attacker == side
    shot = description.shot.chance
    put(out, 0, (on(state.to_move == side), on(attacks), shot, description.tackle_gap / 7, description.pass_threat))
    if attacks and state.to_move != side:
        ball = in_frame(tables, side, ball_or_spot(state, tables))
        x = x_of(tables, ball) * (COLUMNS - 1) / tables.width
        y = y_of(tables, ball) * (ROWS - 1) / tables.height
        for corner in range(4):
            column, row = math.floor(x) + corner % 2, math.floor(y) + corner // 2
            share = (1 - abs(x - column)) * (1 - abs(y - row))
            out[FACTS + row * COLUMNS + column] = share
            out[FACTS + KNOTS + row * COLUMNS + column] = 3 * share * shot


@kernel
def _describe_ends(
    states: Array,
    plans: Plans,
    tables_array: Array,
    arrays: ValuerArrays,
    decisions: Array,
    room: Array,
    worths: Array,
    features: Array,
) -> None:
    tables = tables_array[0]
    networks, geometries, descriptions, activations = arrays
    valuer = Valuer(networks[0], geometries[0], descriptions[0], activations[0])
    for index in range(len(worths)):
        state = states[plans.owners[index]]
        read_decision(state, tables, valuer, 1, decisions[0])
        after = after_plan(state, tables, plans.actions[index], room)
        if after.stream == state.stream and after.phase != OVER:
            worths[index] = worth(after, tables, valuer, decisions[0])
            write_end(after, tables, valuer, state.to_move, features[index])
        else:
            value(state, tables, valuer, state.to_move)
            write_end(state, tables, valuer, state.to_move, features[index])
            features[index, FACTS - 1] = 1


def describe_ends(states: Array, plans: Plans, tables: Array, guide: ValueFunction) -> tuple[Array, Array]:
    """Worths and features. A plan that rolls a die or ends the match has the worth NaN, and its start's features."""
    worths = np.full(len(plans.owners), np.nan, np.float32)
    features = np.zeros((len(worths), END_FEATURES), np.float32)
    _describe_ends(states, plans, tables, guide.with_scratch(), blank(DECISION), np.zeros(1, STATE), worths, features)
    return worths, features


# The corrector as a design: its options, the network that corrects their worths, and its settings.

SHARPNESS = 10_000.0  # logits for each unit of worth: a saved corrector all but always plays its best plan


class CorrectorSettings(Settings):
    shared_defaults: ClassVar[dict[str, Any]] = {
        "matches": 256,
        "epochs": 2,
        "learning_rate": 0.003,
        "decay_steps": 100_000,
        "discount": 0.99,
        "gae_lambda": 0.5,
        "averaging": 0.9,
        "fade_steps": 1,
        "check_steps": 1_000_000,
    }
    takes_shaping: ClassVar[bool] = False
    unused: ClassVar[tuple[str, ...]] = ("clip", "entropy")

    guide: str = "champion-v1"
    units: Units = 64
    sample: SearchWidth = 3  # the guide's search width in training
    exploring: Annotated[Real, Field(ge=0, le=1)] = 0.25  # the share of plans that are drawn at random


class Candidates(NamedTuple):
    plans: Plans  # in the order of their decisions
    worths: Array  # to the guide
    features: Array
    starts: Array


def list_options(guide: PlannerNetwork, states: Array, width: int) -> Candidates:
    """With the ball, the guide's plans and every plain one. Otherwise only the guide's choice."""
    found = guide.shortlist(states, width)
    scores = guide.scores_of(found, with_values=False)
    plain = ball_plans(Games.wrap(guide.rules, states))
    owners = scores.owners
    kept = np.isin(owners, plain.owners)
    kept[choose(scores.logits, scores.starts, np.full(len(states), -1.0))[1]] = True
    own_worths = found.worths[found.plans[..., 0] != END][kept]
    plans = Plans(owners[kept], scores.plans[kept]).join(plain)
    worths, features = describe_ends(states, plans, tables_of(guide.rules).base, guide.value_function)
    places = np.arange(len(worths)) - np.searchsorted(plans.owners, plans.owners)
    worths[places < np.bincount(owners[kept])[plans.owners]] = own_worths
    known = ~np.isnan(worths)
    plans = Plans(plans.owners[known], plans.actions[known])
    return Candidates(plans, worths[known], features[known], np.searchsorted(plans.owners, np.arange(len(states) + 1)))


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
