"""The best few plans that open differently: those worth a second look, at the opponent's reply.

Options keep one plan for each first action, so all the carries of a turn are one option. Here each is a finalist.
"""

from typing import Annotated

import numpy as np

from soccero_agents.managers.common.records import padded_dtype
from soccero_agents.managers.planner.lookahead.options import MAX_PLAN, REFUSED
from soccero_gym.compiling import Array, Float, Int64, compiled

MAX_FINALISTS = 16
SAME = 1e-7  # plans whose worths are this close lead to one position, in another order


class Finalists:
    count: Int64
    floor: Float  # the least of their worths
    openings: Annotated[Array, np.int64, MAX_FINALISTS]  # a number for each one's first run, or its only action
    worths: Annotated[Array, np.float64, MAX_FINALISTS]
    plans: Annotated[Array, np.int16, MAX_FINALISTS, MAX_PLAN]


FINALISTS = padded_dtype(Finalists)


@compiled
def admit(opening: int, worth: float, finalists: Finalists) -> int:
    """Returns the place at which to write the plan, or REFUSED."""
    if finalists.count == MAX_FINALISTS and worth <= finalists.floor:
        return REFUSED
    place = finalists.count
    worst = 0
    for index in range(finalists.count):
        if abs(finalists.worths[index] - worth) < SAME:
            return REFUSED
        place = index if finalists.openings[index] == opening else place
        worst = index if finalists.worths[index] < finalists.worths[worst] else worst
    if place == MAX_FINALISTS:
        place = worst
    elif place < finalists.count and finalists.worths[place] > worth:
        return REFUSED
    finalists.count = max(finalists.count, place + 1)
    finalists.openings[place] = opening
    finalists.worths[place] = finalists.floor = worth
    for index in range(finalists.count):
        finalists.floor = min(finalists.floor, finalists.worths[index])
    return place
