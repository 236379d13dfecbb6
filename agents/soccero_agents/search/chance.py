"""The dice that a simulation meets at a chance node. They are fair, and far more even than independent rolls.

In every six visits to an edge each die shows each face once, and the second of two visits gets the
faces opposite to the first's. The actions of a node meet the same dice, and so do the nodes that
they lead to, so two lines of play are compared on equal luck.
"""

import itertools

import numpy as np

from soccero_agents.search.tree import NONE, Edge, Node
from soccero_gym.compiling import Array, compiled
from soccero_gym.stepping.dice import fresh_stream
from soccero_gym.toolkit import State, Tables, below, move

EVEN_DICE = 4  # of one move; any more are independent

# The 48 ways to order the faces in opposite pairs.
ORDERS = np.array([each for each in itertools.permutations(range(1, 7)) if sum(each[:2]) == sum(each[2:4]) == 7])


@compiled
def play_visit(state: State, tables: Tables, action: int, visit: int) -> None:
    """Play the action with the dice of that visit. The state's stream changes only if the move rolls any."""
    stream = state.stream
    block = fresh_stream(stream, visit // 6)
    for die in range(EVEN_DICE):
        state.faces[die] = ORDERS[below(fresh_stream(block, die), len(ORDERS)), visit % 6]
    state.given = EVEN_DICE
    state.stream = fresh_stream(block, EVEN_DICE + visit % 6)
    move(state, tables, action)
    if state.rolled == 0:
        state.stream = stream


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
