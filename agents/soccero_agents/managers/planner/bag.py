"""The description of a position: a bag of the table's rows, each with a weight."""

from soccero_agents.managers.planner.layout import FACTS, FACTS_AT
from soccero_agents.managers.planner.records import MAX_BAG, Desk
from soccero_gym.compiling import compiled


@compiled
def add_row(desk: Desk, row: int, weight: float) -> None:
    count = desk.count & (MAX_BAG - 1)
    desk.rows[count], desk.weights[count], desk.count = row, weight, count + (1 if weight != 0 else 0)


@compiled
def fact_row(desk: Desk, fact: int) -> int:
    return FACTS_AT + FACTS * (2 * desk.situation + desk.moving) + fact


@compiled
def add_fact(desk: Desk, fact: int) -> None:
    add_row(desk, fact_row(desk, fact), 1.0)


@compiled
def add_facts(desk: Desk, first: int, values: tuple[float, ...]) -> None:
    row = fact_row(desk, first)
    for index in range(len(values)):
        add_row(desk, row + index, values[index])
