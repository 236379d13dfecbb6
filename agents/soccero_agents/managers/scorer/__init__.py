"""The scorer: a small network that scores each legal action from the features of its square.

Its twin for learning is in `policies`, with the same tensor names.
"""

import math
from typing import Annotated, Any, ClassVar, Literal, NamedTuple

import numpy as np

from soccero_agents.core.plans import Scores
from soccero_agents.managers.networks import Layers, Network, SearchWidth, Settings, Units, Weights, relu
from soccero_agents.managers.scorer.scored_features import (
    ACTION_FEATURES,
    CONTEXT_FEATURES,
    write_action,
    write_context,
)
from soccero_agents.managers.scorer.surroundings import SCENE, Surroundings, read_scene
from soccero_gym import Rules
from soccero_gym.compiling import Array, compiled, kernel
from soccero_gym.files import AnyCase
from soccero_gym.toolkit import (
    FAR_GOAL,
    OWN_PENALTY_AREA,
    State,
    Tables,
    below,
    in_frame,
    in_zone,
    is_empty,
    list_legal,
    scramble,
    tables_of,
    x_of,
    y_of,
)

# The actions that the network scores: all the legal ones, or a fair sample of them.
#
# A free move offers some 350 squares, against about 15 in other phases. Training scores a sample, and adds to each
# sampled action's logit the log of how many it stands for, so that the sample's softmax estimates the whole one.
# Buttons and squares that matter are always in it.

ALWAYS = 0  # in place of a weight
SALT = np.uint64(0x5A17)  # keeps the sample apart from the dice that the same stream gives


@compiled
def sampling_weight(state: State, tables: Tables, scene: Surroundings, action: int) -> int:
    if action >= tables.squares:
        return ALWAYS
    square = in_frame(tables, state.to_move, action)
    steps = max(abs(x_of(tables, action) - scene.ball_x), abs(y_of(tables, action) - scene.ball_y))
    is_key = action == tables.width * scene.key_y + scene.key_x
    if steps == 0 or is_key or not is_empty(state, square) or in_zone(tables, 0, action, FAR_GOAL):
        return ALWAYS
    return 4 if steps <= 7 or in_zone(tables, 0, action, OWN_PENALTY_AREA) else 1


@compiled
def list_options(state: State, tables: Tables, scene: Surroundings, sample: int, actions: Array, offsets: Array) -> int:
    """Write the actions and their offsets, and return how many. `sample` 0 takes them all."""
    count = list_legal(state, tables, actions)
    if sample == 0 or count <= sample + 4:
        for index in range(count):
            offsets[index] = 0
        return count
    total = 0
    for index in range(count):
        total += sampling_weight(state, tables, scene, actions[index])
    kept = 0
    due = below(scramble(state.stream ^ SALT), 4096) / 4096
    for index in range(count):
        weight = sampling_weight(state, tables, scene, actions[index])
        chance = 1.0 if weight == ALWAYS else min(1.0, sample * weight / total)
        due += chance
        if due >= 1:
            due -= 1
            actions[kept] = actions[index]
            offsets[kept] = -math.log(chance)
            kept += 1
    return kept


@kernel
def _describe(
    states: Array,
    tables_array: Array,
    scenes: Array,
    sample: int,
    context: Array,
    features: Array,
    actions: Array,
    offsets: Array,
    starts: Array,
) -> int:
    """Returns how many matches it had room for."""
    tables = tables_array[0]
    scene = scenes[0]
    for row in range(len(states)):
        state = states[row]
        start = starts[row]
        if start + tables.squares + 8 > len(actions):
            return row
        read_scene(state, tables, scene)
        write_context(state, tables, scene, context[row])
        starts[row + 1] = start + list_options(state, tables, scene, sample, actions[start:], offsets[start:])
        for option in range(start, starts[row + 1]):
            write_action(state, tables, scene, actions[option], features[option])
    return len(states)


class ScoredActions(NamedTuple):
    """A batch of decisions. The options of decision `i` are the rows from `starts[i]` up to `starts[i + 1]`."""

    context: Array
    features: Array
    actions: Array
    offsets: Array
    starts: Array


def describe(rules: Rules, states: Array, sample: int = 0) -> ScoredActions:
    """The features of unfinished matches, in new arrays."""
    context = np.empty((len(states), CONTEXT_FEATURES), np.float32)
    starts = np.zeros(len(states) + 1, np.int64)
    room = len(states) * (sample or 24) + rules.board.actions
    while True:
        rows = np.empty((room, ACTION_FEATURES), np.float32), np.empty(room, np.int64), np.empty(room, np.float32)
        if _describe(states, tables_of(rules).base, np.empty(1, SCENE), sample, context, *rows, starts) == len(states):
            features, actions, offsets = (each[: starts[-1]] for each in rows)
            return ScoredActions(context, features, actions, offsets, starts)
        room *= 4


# The design.


class ScorerSettings(Settings):
    shared_defaults: ClassVar[dict[str, Any]] = {
        "rollout": 8,
        "learning_rate": 0.003,
        "entropy": 0.05,
        "decay_steps": 5_000_000,
        "discount": 0.96,
        "gae_lambda": 0.93,
        "averaging": 0.996,
        "shaping": 1.0,
        "fade_steps": 3_000_000,
        "league": 0.2,
        "snapshot_steps": 3_000_000,
    }

    width: Units = 256
    units: Units = 128
    sample: SearchWidth = 12
    precision: Annotated[Literal["auto", "float32"], AnyCase] = "auto"

    @property
    def snapshot_width(self) -> int:
        return 2 * self.sample

    @classmethod
    def to_continue(cls, weights: Weights) -> dict[str, Any]:
        return {"width": len(weights["context.bias"]), "units": len(weights["option.bias"])}


class ScorerNetwork(Network):
    """One hidden layer, shared by all actions. The whole position sets its biases and its output weights."""

    playout_width = 24

    def __init__(self, weights: Weights, rules: Rules) -> None:
        super().__init__(weights, rules)
        self.layers = Layers(weights)
        width = self.layers.add("context", CONTEXT_FEATURES)
        units = self.layers.add("option", ACTION_FEATURES)
        self.layers.add("shift", width, units)
        self.layers.add("weigh", width, units)
        self.layers.add("value", self.layers.add("critic", width), 1)

    def score(self, states: Array, width: int, with_values: bool) -> Scores:
        options = describe(self.rules, states, width)
        counts = np.diff(options.starts)
        layers = self.layers
        hidden = relu(layers("context", options.context))
        units = relu(layers("option", options.features, layers("shift", hidden).repeat(counts, axis=0)))
        logits = np.einsum("ij,ij->i", units, layers("weigh", hidden).repeat(counts, axis=0)) + options.offsets
        values = layers("value", relu(layers("critic", hidden)))[:, 0] if with_values else np.empty(0)
        return Scores(logits, options.actions[:, None], options.starts, values)
