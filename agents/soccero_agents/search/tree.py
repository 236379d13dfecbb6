"""The search trees of a batch, one a match, as arrays of records.

A node is a position, and an edge an action from it. An edge whose move rolls dice is also a chance
node: it has a child for each result that has come up so far. Values are home's, since one side
often decides several times running; `point_of_view` turns them into the mover's.
"""

from typing import Annotated, NamedTuple

import numpy as np

from soccero_gym.compiling import Array, Int32, compiled, record_dtype
from soccero_gym.outcomes import as_words
from soccero_gym.toolkit import STATE

Float32 = Annotated[float, np.float32]

ROOT = 0
NONE = -1  # in place of a node


class Node:
    parent: Int32
    edge: Int32  # which of the parent's led here
    sibling: Int32  # the next result of that edge
    sign: Int32  # 1 if home is to move, and -1 if away is
    edges: Int32  # none if the match is over
    tried: Int32  # the first this many edges have been visited
    visits: Int32  # of all its edges
    arrivals: Int32  # how often its parent's edge has led here
    first_value: Float32  # the evaluator's, or the result at full time
    value: Float32  # what the search makes of it


class Edge:
    """A node's edges are in falling order of `score`."""

    action: Int32
    visits: Int32
    child: Int32  # the first of its results
    dice: Int32  # how many its move rolls
    score: Float32  # its logit, with any noise
    prior: Float32  # its probability, relative to the likeliest action's
    value: Float32  # what the search makes of it


class Settings(NamedTuple):
    simulations: int
    width: int
    noise: float
    value_scale: float


class Trees(NamedTuple):
    """Indexed by match and node. `tree_of` gives one match's, indexed by node."""

    states: Array
    words: Array  # the same memory, for comparing positions
    nodes: Array
    edges: Array  # with one more index


NODE, EDGE = record_dtype(Node), record_dtype(Edge)


def bytes_a_tree(settings: Settings) -> int:
    return (settings.simulations + 1) * (STATE.itemsize + NODE.itemsize + settings.width * EDGE.itemsize)


def new_trees(matches: int, settings: Settings) -> Trees:
    """Room for the root, and for the node that each simulation may add."""
    shape = (matches, settings.simulations + 1)
    states = np.empty(shape, STATE)
    words = as_words(states.reshape(-1)).reshape(*shape, -1)
    return Trees(states, words, np.empty(shape, NODE), np.empty((*shape, settings.width), EDGE))


@compiled
def tree_of(trees: Trees, match: int) -> Trees:
    return Trees(trees.states[match], trees.words[match], trees.nodes[match], trees.edges[match])


@compiled
def point_of_view(node: Node, value: float) -> float:
    """Home's value as the mover's, or the other way round."""
    return node.sign * value
