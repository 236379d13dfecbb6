"""Which action a simulation tries, after "Policy improvement by planning with Gumbel" (Danihelka et al., 2022).

The improved policy adds a bonus to each logit: the action's advantage over the node's baseline,
times a weight that grows with the visits. An action that has not been tried gets none.
"""

import math

from soccero_agents.search.tree import NONE, Edge, Node, Settings, point_of_view
from soccero_gym.compiling import Array, compiled

ROOT_OFFSET = 50  # the paper's c_visit
INNER_OFFSET = 10  # in its place below the root, where a few visits would follow the evaluator's noise
LEAST_SPREAD = 1e-3  # values closer than this are not stretched to the whole scale


@compiled
def largest_bonus(node: Node, settings: Settings, visits: float) -> float:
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
def weight_of(node: Node, edges: Array, baseline: float, settings: Settings) -> float:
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
def best_with_visits(node: Node, edges: Array, visits: int, settings: Settings) -> int:
    """The edge with the highest score and bonus, of those that have had exactly that many visits."""
    if visits == 0:
        return node.tried
    baseline = baseline_of(node, edges)
    weight = weight_of(node, edges, baseline, settings)
    best, highest = 0, -math.inf
    for index in range(node.tried):
        merit = edges[index].score + weight * advantage_of(node, edges[index], baseline)
        if edges[index].visits == visits and merit > highest:
            best, highest = index, merit
    return best


@compiled
def choose_at_root(node: Node, edges: Array, settings: Settings) -> int:
    return best_with_visits(node, edges, visits_due(node.edges, settings.simulations, node.visits), settings)


@compiled
def choose_to_play(node: Node, edges: Array, settings: Settings) -> int:
    """The best of the edges that lasted to the end of the halving."""
    most_visits = 0
    for index in range(node.tried):
        most_visits = max(most_visits, edges[index].visits)
    return best_with_visits(node, edges, most_visits, settings)


@compiled
def improved_odds(node: Node, edge: Edge, baseline: float, weight: float) -> float:
    """The edge's probability under the improved policy, but for a factor that its siblings share."""
    if edge.visits == 0:
        return edge.prior
    return edge.prior * math.exp(min(max(weight * advantage_of(node, edge, baseline), -600.0), 600.0))


@compiled
def improved_value(node: Node, edges: Array, settings: Settings) -> float:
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
def choose_below_root(node: Node, edges: Array, settings: Settings, odds: Array) -> int:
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
