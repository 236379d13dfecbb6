"""A list of options. An option is a first action, with the best plan found that begins with it."""

from typing import Annotated

import numpy as np

from soccero_agents.managers.common.design import END
from soccero_agents.managers.common.records import padded_dtype
from soccero_agents.managers.planner.features.layout import RANGE
from soccero_gym.compiling import Array, Int64, compiled

MAX_OPTIONS = 256
MAX_PLAN = 2 * RANGE + 2  # actions, with END
REFUSED = -1  # in place of an option's number
BUTTON, RUNNING, KEEPING, CARRYING, FETCHING, TACKLING, PASSING, CLEARING, SCORING, PLACING, KINDS = range(11)


class Options:
    count: Int64
    worths: Annotated[Array, np.float64, MAX_OPTIONS]
    kinds: Annotated[Array, np.int16, MAX_OPTIONS]
    costs: Annotated[Array, np.int16, MAX_OPTIONS]  # in points
    plans: Annotated[Array, np.int16, MAX_OPTIONS, MAX_PLAN]


OPTIONS = padded_dtype(Options)


@compiled
def offer(action: int, worth: float, kind: int, cost: int, options: Options) -> int:
    """Lists a plan of one action, unless a better plan begins with it. Returns the option's number, or REFUSED."""
    index = 0
    while index < options.count and options.plans[index, 0] != action:
        index += 1
    if index == MAX_OPTIONS or (index < options.count and options.worths[index] >= worth):
        return REFUSED
    options.plans[index, 0] = action
    options.plans[index, 1] = END
    options.worths[index] = worth
    options.kinds[index] = kind
    options.costs[index] = cost
    options.count = max(options.count, index + 1)
    return index


@compiled
def copy_plan(plan: Array, out: Array) -> int:
    """Returns its length."""
    length = 0
    while plan[length] != END:
        out[length] = plan[length]
        length += 1
    out[length] = END
    return length


@compiled
def offer_all(found: Options, options: Options) -> None:
    for each in range(found.count):
        index = offer(found.plans[each, 0], found.worths[each], found.kinds[each], found.costs[each], options)
        if index != REFUSED:
            copy_plan(found.plans[each], options.plans[index])


@compiled
def best_option(options: Options) -> int:
    best = 0
    for index in range(1, options.count):
        best = index if options.worths[index] > options.worths[best] else best
    return best
