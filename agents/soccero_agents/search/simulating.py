"""One simulation in every tree: `descend` to a leaf, have the evaluator judge it, then `expand` and back up."""

import math

import numpy as np

from soccero_agents.search.gumbel import (
    NONE,
    ROOT,
    Edge,
    Node,
    SearchSettings,
    Trees,
    advantage_of,
    baseline_of,
    choose_at_root,
    choose_below_root,
    choose_to_play,
    expected_value,
    improved_value,
    largest_bonus,
    play_visit,
    point_of_view,
    tree_of,
    weight_of,
)
from soccero_gym.compiling import Array, compiled, kernel
from soccero_gym.outcomes import same_position
from soccero_gym.states import fresh_stream
from soccero_gym.toolkit import AWAY, OVER, State, Tables, list_legal

LEAST_WIDTH = 3  # this many edges are kept, however unlikely the policy finds them
TIE_BREAK = 1e-4  # the noise on any logit, so that equal ones are tried in a random order


@compiled
def start_node(node: Node, state: State, parent: int, edge: int, sibling: int, result: int) -> None:
    node.parent = parent
    node.edge = edge
    node.sibling = sibling
    node.sign = -1 if state.to_move == AWAY else 1
    node.edges, node.tried, node.visits, node.earlier, node.arrivals = 0, 0, 0, 0, 0
    node.first_value = node.value = result


@kernel
def plant(trees: Trees, roots: Array) -> None:
    for match in range(len(roots)):
        trees.states[match, ROOT] = roots[match]
        start_node(trees.nodes[match, ROOT], roots[match], NONE, 0, NONE, 0)


# Keeping a tree


@compiled
def list_nodes(tree: Trees, first: int, order: Array) -> int:
    """Write that node and all beneath it into `order`, parents first, and count them."""
    order[0], count, done = first, 1, 0
    while done < count:
        for index in range(tree.nodes[order[done]].tried):
            child = tree.edges[order[done], index].child
            while child != NONE:
                order[count] = child
                count, child = count + 1, tree.nodes[child].sibling
        done += 1
    return count


@kernel
def graft(old: Trees, trees: Trees, match: int, most: int, order: Array, places: Array) -> bool:
    """Start the match's tree from what an old one, of one match, found beneath the position at its root.

    False if that never met the position, or has more than `most` nodes beneath it. The last two arrays are scratch.
    """
    before, tree = tree_of(old, 0), tree_of(trees, match)
    first, most_visits = NONE, -1
    for index in range(1, list_nodes(before, ROOT, order)):
        tree.states[1] = before.states[order[index]]
        if same_position(tree.words, ROOT, 1) and before.nodes[order[index]].visits > most_visits:
            first, most_visits = order[index], before.nodes[order[index]].visits
    if first == NONE or before.nodes[first].edges == 0:
        return False
    count = list_nodes(before, first, order)
    if count > most + 1:
        return False
    places[:] = NONE  # its last stands for NONE
    for index in range(count):
        places[order[index]] = index
    for index in range(count):
        tree.states[index] = before.states[order[index]]
        tree.nodes[index] = before.nodes[order[index]]
        node = tree.nodes[index]
        node.parent, node.sibling = places[node.parent], places[node.sibling]
        node.earlier = node.visits
        for each in range(node.edges):
            tree.edges[index, each] = before.edges[order[index], each]
            edge = tree.edges[index, each]
            edge.child, edge.earlier = places[edge.child], edge.visits
    return True


# Down


@compiled
def follow(tree: Trees, tables: Tables, parent: int, index: int, free: int) -> int:
    """The child that the edge leads to on this visit. If that is a new one, it is the node `free`."""
    edge = tree.edges[parent, index]
    if edge.visits > 0 and edge.dice == 0:
        return edge.child
    tree.states[free] = tree.states[parent]
    state = tree.states[free]
    dice, result = play_visit(state, tables, tree.ending, edge.action, edge.visits)
    child = edge.child
    while child != NONE and not same_position(tree.words, child, free):
        child = tree.nodes[child].sibling
    if child != NONE:
        return child
    start_node(tree.nodes[free], state, parent, index, edge.child, result)
    edge.child = free
    edge.dice = max(edge.dice, dice)
    return free


@compiled
def find_leaf(tree: Trees, tables: Tables, settings: SearchSettings, free: int, odds: Array) -> int:
    """A new node, or one where the match is over."""
    node = follow(tree, tables, ROOT, choose_at_root(tree.nodes[ROOT], tree.edges[ROOT], settings), free)
    while tree.nodes[node].edges > 0:
        node = follow(tree, tables, node, choose_below_root(tree.nodes[node], tree.edges[node], settings, odds), free)
    return node


@kernel
def descend(
    trees: Trees, tables_array: Array, settings: SearchSettings, free: int, odds: Array, leaves: Array, matches: Array
) -> int:
    """Copy out the leaves to be judged, with their matches, and count them. A result is backed up at once."""
    count = 0
    for match in range(len(trees.nodes)):
        tree = tree_of(trees, match)
        leaf = find_leaf(tree, tables_array[0], settings, free, odds)
        if tree.states[leaf].phase == OVER:
            back_up(tree, leaf, settings)
        else:
            leaves[count] = tree.states[leaf]
            leaves[count].stream = fresh_stream(tree.states[ROOT].stream, -free)  # unrelated to any in the tree
            matches[count] = match
            count += 1
    return count


# Up


@compiled
def gumbel_noise(word: np.uint64) -> float:
    return -math.log(-math.log(((word >> np.uint64(12)) + 0.5) / 2.0**52))


@compiled
def noise_on(state: State, action: int, scale: float) -> float:
    word = fresh_stream(~state.stream, action)
    return TIE_BREAK * (word >> np.uint64(40)) / 2.0**24 + (scale * gumbel_noise(word) if scale > 0 else 0.0)


@compiled
def insert_edge(node: Node, edges: Array, action: int, score: float) -> None:
    """In its place by score. If there is no room, the last edge drops out."""
    place = int(node.edges)
    while place > 0 and edges[place - 1].score < score:
        if place < len(edges):
            edges[place] = edges[place - 1]
        place -= 1
    if place < len(edges):
        edges[place].action = action
        edges[place].score = score
        node.edges = min(node.edges + 1, len(edges))


@compiled
def drop_unlikely(node: Node, edges: Array, settings: SearchSettings) -> None:
    """They would take visits from the likely actions, and win mostly by noise. A longer search keeps more of them."""
    least = edges[0].score - math.log(2 * math.sqrt(settings.simulations))
    while node.edges > LEAST_WIDTH and edges[node.edges - 1].score < least:
        node.edges -= 1


@compiled
def add_edges(node: Node, edges: Array, state: State, actions: Array, logits: Array, settings: SearchSettings) -> None:
    """The likeliest of the actions, but none that is further behind the first than any bonus could make up."""
    noise = settings.noise if node.parent == NONE else 0.0
    gap = largest_bonus(node, settings, settings.simulations)
    top = -math.inf
    for action in actions:
        top = max(top, logits[action])
    first = 0.0
    if noise > 0:  # the gap is from the first with its noise, or the choice would be no sample of the policy
        first = -math.inf
        for action in actions:
            first = max(first, logits[action] - top + noise_on(state, action, noise))
    for action in actions:
        score = logits[action] - top + noise_on(state, action, noise)
        if score >= first - gap:
            insert_edge(node, edges, action, score)
    drop_unlikely(node, edges, settings)
    for index in range(node.edges):
        start_edge(edges[index], logits[edges[index].action] - top)


@compiled
def start_edge(edge: Edge, logit: float) -> None:
    edge.visits, edge.earlier, edge.dice = 0, 0, 0
    edge.child = NONE
    edge.prior = math.exp(max(logit, -80.0))
    edge.value = 0.0


@compiled
def back_up(tree: Trees, leaf: int, settings: SearchSettings) -> None:
    node = tree.nodes[leaf]
    while node.parent != NONE:
        node.arrivals += 1
        edges = tree.edges[node.parent]
        edge = edges[node.edge]
        node = tree.nodes[node.parent]
        node.tried += 1 if edge.visits == 0 else 0
        node.visits += 1
        edge.visits += 1
        edge.value = expected_value(node, edge, tree.nodes)
        node.value = improved_value(node, edges, settings)


@compiled
def has_finite_logit(actions: Array, logits: Array) -> bool:
    found = False
    for action in actions:
        found |= logits[action] > -math.inf
    return found


@kernel
def expand(
    trees: Trees,
    tables_array: Array,
    settings: SearchSettings,
    leaf: int,
    matches: Array,
    logits: Array,
    values: Array,
    legal: Array,
) -> bool:
    """Give node `leaf` of those matches what the evaluator said. False if it ruled out every legal action of one."""
    for row in range(len(matches)):
        tree = tree_of(trees, matches[row])
        node, state = tree.nodes[leaf], tree.states[leaf]
        actions = legal[: list_legal(state, tables_array[0], legal)]
        if not has_finite_logit(actions, logits[row]):
            return False
        add_edges(node, tree.edges[leaf], state, actions, logits[row], settings)
        value = point_of_view(node, values[row])
        node.first_value = node.value = max(0.0, value) if len(tree.ending) else value  # nothing is worse than failure
        back_up(tree, leaf, settings)
    return True


# The verdict


@kernel
def conclude(
    trees: Trees, settings: SearchSettings, actions: Array, baselines: Array, weights: Array, advantages: Array
) -> None:
    """For the side to move at each root: the action to play, and the parts of the improved policy."""
    for match in range(len(actions)):
        node, edges = trees.nodes[match, ROOT], trees.edges[match, ROOT]
        baseline = baseline_of(node, edges)
        actions[match] = edges[choose_to_play(node, edges, settings)].action
        baselines[match] = point_of_view(node, baseline)
        weights[match] = weight_of(node, edges, baseline, settings)
        for index in range(node.tried):
            advantages[match, edges[index].action] = advantage_of(node, edges[index], baseline)
