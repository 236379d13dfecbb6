"""The search trees of a batch, and how a simulation finds its way in one: which action it tries, and with what dice."""

import itertools
import math
from typing import Annotated, NamedTuple

import numpy as np

from soccero_gym.compiling import Array, Int32, compiled, record_dtype
from soccero_gym.engine.turns import outcome
from soccero_gym.outcomes import as_words
from soccero_gym.rewards import SUCCESS, judged_move
from soccero_gym.states import fresh_stream
from soccero_gym.toolkit import HOME, OVER, STATE, State, Tables, below, move, next_legal

# The search trees of a batch, one a match, as arrays of records.
#
# A node is a position, and an edge an action from it. An edge whose move rolls dice is also a chance node: it has a
# child for each result that has come up so far. Values are home's, since one side often decides several times running;
# `point_of_view` turns them into the mover's.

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
    earlier: Int32  # of those, the ones from before it was the root
    arrivals: Int32  # how often its parent's edge has led here
    first_value: Float32  # the evaluator's, or the result at full time
    value: Float32  # what the search makes of it


class Edge:
    """A node's edges are in falling order of `score`."""

    action: Int32
    visits: Int32
    earlier: Int32  # of those, the ones from before its node was the root
    child: Int32  # the first of its results
    dice: Int32  # the most that its move, and any forced ones after it, have rolled
    score: Float32  # its logit, with any noise
    prior: Float32  # its probability, relative to the likeliest action's
    value: Float32  # what the search makes of it


class SearchSettings(NamedTuple):
    simulations: int
    width: int
    noise: float
    value_scale: float
    kept: int  # the most nodes that a tree takes over from the last decision's


class Trees(NamedTuple):
    """Indexed by match and node. `tree_of` gives one match's, indexed by node."""

    states: Array
    words: Array  # the same memory, for comparing positions
    nodes: Array
    edges: Array  # with one more index
    ending: Array  # the one `Ending` of a scenario, or none; it has no other index


NODE, EDGE = record_dtype(Node), record_dtype(Edge)


def bytes_a_tree(settings: SearchSettings) -> int:
    return (settings.kept + settings.simulations + 1) * (
        STATE.itemsize + NODE.itemsize + settings.width * EDGE.itemsize
    )


def new_trees(matches: int, settings: SearchSettings, ending: Array) -> Trees:
    """Room for the root, for the nodes that are kept, and for the one that each simulation may add."""
    shape = (matches, settings.kept + settings.simulations + 1)
    states = np.empty(shape, STATE)
    words = as_words(states.reshape(-1)).reshape(*shape, -1)
    return Trees(states, words, np.empty(shape, NODE), np.empty((*shape, settings.width), EDGE), ending)


@compiled
def tree_of(trees: Trees, match: int) -> Trees:
    return Trees(trees.states[match], trees.words[match], trees.nodes[match], trees.edges[match], trees.ending)


@compiled
def point_of_view(node: Node, value: float) -> float:
    """Home's value as the mover's, or the other way round."""
    return node.sign * value


# The dice that a simulation meets at a chance node. They are fair, and far more even than independent rolls.
#
# In every six visits to an edge each die shows each face once, and the second of two visits gets the faces opposite to
# the first's. The actions of a node meet the same dice, and so do the nodes that they lead to, so two lines of play are
# compared on equal luck.

EVEN_DICE = 4  # of one move; any more are independent

# The 48 ways to order the faces in opposite pairs.
ORDERS = np.array([each for each in itertools.permutations(range(1, 7)) if sum(each[:2]) == sum(each[2:4]) == 7])


@compiled
def play_visit(state: State, tables: Tables, ending: Array, action: int, visit: int) -> tuple[int, int]:
    """Play the action, and any forced ones after it, with the dice of that visit.

    Returns how many dice they rolled, and home's result if the match is then over. A scenario pays 1 for success, and
    0 for failure. The state's stream changes only with a roll.
    """
    dice, succeeded = 0, False
    while action != NONE:
        stream = state.stream
        block = fresh_stream(stream, visit // 6)
        for die in range(EVEN_DICE):
            state.faces[die] = ORDERS[below(fresh_stream(block, die), len(ORDERS)), visit % 6]
        state.given = EVEN_DICE
        state.stream = fresh_stream(block, EVEN_DICE + visit % 6)
        if len(ending):
            succeeded = judged_move(state, tables, ending[0], action) == SUCCESS
        else:
            move(state, tables, action)
        if state.rolled == 0:
            state.stream = stream
        dice += state.rolled
        action = NONE if state.phase == OVER else forced_action(state, tables)
    return dice, int(succeeded) if len(ending) else outcome(state, HOME)


@compiled
def forced_action(state: State, tables: Tables) -> int:
    """The only legal action, or NONE if there is a choice."""
    first = next_legal(state, tables, 0)
    return first if next_legal(state, tables, first + 1) < 0 else NONE


@compiled
def expected_value(parent: Node, edge: Edge, nodes: Array) -> float:
    """The mean of the edge's children, by how often each came up.

    One lucky roll says little, so until the edge has had six visits a die, the evaluator's value of
    the parent stands in for those that are missing.
    """
    missing = max(0, 6 * edge.dice - edge.visits)
    total = missing * parent.first_value
    child = edge.child
    while child != NONE:
        total += nodes[child].arrivals * nodes[child].value
        child = nodes[child].sibling
    return total / (edge.visits + missing)


# Which action a simulation tries, after "Policy improvement by planning with Gumbel" (Danihelka et al., 2022).
#
# The improved policy adds a bonus to each logit: the action's advantage over the node's baseline, times a weight that
# grows with the visits. An action that has not been tried gets none.

ROOT_OFFSET = 50  # the paper's c_visit
INNER_OFFSET = 10  # in its place below the root, where a few visits would follow the evaluator's noise
LEAST_SPREAD = 1e-3  # values closer than this are not stretched to the whole scale


@compiled
def largest_bonus(node: Node, settings: SearchSettings, visits: float) -> float:
    """By how much the best action's logit gains on the worst's, once one of them has that many visits."""
    return settings.value_scale * ((ROOT_OFFSET if node.parent == NONE else INNER_OFFSET) + visits)


@compiled
def baseline_of(node: Node, edges: Array) -> float:
    """The paper's mixed value: the evaluator's, averaged with what the prior gets from the actions tried."""
    if node.tried == 0:
        return node.first_value
    priors, worth = 0.0, 0.0
    for index in range(node.tried):
        priors += edges[index].prior
        worth += edges[index].prior * edges[index].value
    return (node.first_value + node.visits * worth / priors) / (1 + node.visits)


@compiled
def weight_of(node: Node, edges: Array, baseline: float, settings: SearchSettings) -> float:
    """Logits for each unit of advantage. Dividing by the spread suits it to evaluators of any scale."""
    lowest, highest, most_visits = baseline, baseline, 0
    for index in range(node.tried):
        lowest = min(lowest, edges[index].value)
        highest = max(highest, edges[index].value)
        most_visits = max(most_visits, edges[index].visits)
    return largest_bonus(node, settings, most_visits) / max(highest - lowest, LEAST_SPREAD)


@compiled
def advantage_of(node: Node, edge: Edge, baseline: float) -> float:
    return point_of_view(node, edge.value - baseline) if edge.visits > 0 else 0.0


@compiled
def visits_due(actions: int, simulations: int, simulation: int) -> int:
    """Sequential halving: how many visits the action has had, whose turn this simulation is.

    Each round shares an equal part of the simulations among the actions left, and drops the worse half.
    """
    rounds, visits = max(1, math.ceil(math.log2(actions))), 0
    while True:
        each = max(1, simulations // (rounds * actions))
        if simulation < each * actions:
            return visits + simulation // actions
        simulation -= each * actions
        visits += each
        actions = max(min(2, actions), actions // 2)


@compiled
def best_with_visits(node: Node, edges: Array, visits: int, settings: SearchSettings) -> int:
    """The edge with the highest score and bonus, of those that have had exactly that many visits in this search."""
    if visits == 0:
        return node.visits - node.earlier  # the first round takes them in order
    baseline = baseline_of(node, edges)
    weight = weight_of(node, edges, baseline, settings)
    best, highest = 0, -math.inf
    for index in range(node.tried):
        merit = edges[index].score + weight * advantage_of(node, edges[index], baseline)
        if edges[index].visits - edges[index].earlier == visits and merit > highest:
            best, highest = index, merit
    return best


@compiled
def choose_at_root(node: Node, edges: Array, settings: SearchSettings) -> int:
    return best_with_visits(
        node, edges, visits_due(node.edges, settings.simulations, node.visits - node.earlier), settings
    )


@compiled
def choose_to_play(node: Node, edges: Array, settings: SearchSettings) -> int:
    """The best of the edges that lasted to the end of the halving."""
    most_visits = 0
    for index in range(node.tried):
        most_visits = max(most_visits, edges[index].visits - edges[index].earlier)
    return best_with_visits(node, edges, most_visits, settings)


@compiled
def improved_odds(node: Node, edge: Edge, baseline: float, weight: float) -> float:
    """The edge's probability under the improved policy, but for a factor that its siblings share."""
    if edge.visits == 0:
        return edge.prior
    return edge.prior * math.exp(min(max(weight * advantage_of(node, edge, baseline), -600.0), 600.0))


@compiled
def improved_value(node: Node, edges: Array, settings: SearchSettings) -> float:
    """What the improved policy gets from the actions tried. A mean over the visits would count each poor try."""
    baseline = baseline_of(node, edges)
    weight = weight_of(node, edges, baseline, settings)
    total, worth = 0.0, 0.0
    for index in range(node.tried):
        odds = improved_odds(node, edges[index], baseline, weight)
        total += odds
        worth += odds * edges[index].value
    return worth / total


@compiled
def choose_below_root(node: Node, edges: Array, settings: SearchSettings, odds: Array) -> int:
    """The edge whose share of the visits is furthest below its share of the improved policy. `odds` is scratch."""
    if node.tried == 0 or node.edges == 1:
        return 0
    baseline = baseline_of(node, edges)
    weight = weight_of(node, edges, baseline, settings)
    total = 0.0
    for index in range(node.edges):
        odds[index] = improved_odds(node, edges[index], baseline, weight)
        total += odds[index]
    best, largest = 0, -math.inf
    for index in range(min(node.tried + 1, node.edges)):  # of the edges not yet tried, the first is the likeliest
        shortfall = odds[index] / total - edges[index].visits / (1 + node.visits)
        if shortfall > largest:
            best, largest = index, shortfall
    return best
