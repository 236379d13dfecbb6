"""Which runs to try in a position: the obvious ones, those that gained in an earlier stage, and the most promising."""

from soccero_agents.managers.planner.blocks import find_blocks
from soccero_agents.managers.planner.options import key_below
from soccero_agents.managers.planner.records import MAX_GOOD, SQUARES, Desk, Judge
from soccero_agents.managers.planner.survey import (
    HOLDER,
    UNIT,
    look_ahead,
    mark_promises,
    next_key,
    own_promise,
    reach_of,
    role_of,
)
from soccero_agents.managers.planner.tries import faces_shot, name_run, try_run
from soccero_gym.compiling import Array, compiled
from soccero_gym.compiling.bits import lowest_bit
from soccero_gym.toolkit import (
    MAX_TEAM,
    NOBODY,
    NOWHERE,
    RUN,
    SQUARE_MASK,
    State,
    Tables,
    distance,
    holds_ball,
    is_empty,
    keeper_of,
    may_carry,
)

NO_BID, NO_CEILING = -(1 << 40), 1 << 31

# Found by the same search as the weights in `survey`. In stakes:
CARRY_PRICE, STEP_PRICE = 0.0015, 0.0026  # of a step with the ball, and without it
STALE = 0.03  # the gain after which the squares are surveyed anew
CROWDING = 0.014  # what a try takes from a player's later bids, at an effort of 1
OWN_SQUARE = 0.63  # the share of his present square's promise that he gives up
# Tries for each unit of effort:
FIRST_CARRIES, FURTHER_CARRIES, LATER_CARRIES = 3.6, 1.6, 1.2  # as the first run, after a carry, after other runs
FIRST_RUNS, LATER_RUNS = 2.25, 0.7
DEFENDING = 2.2  # a factor on the runs while the other side holds the ball


@compiled
def runners(state: State, tables: Tables) -> int:
    """A bit for each shirt that may run. The planner never leaves the ball, so a holder must be allowed to carry."""
    shirts = 0
    for shirt in range(tables.players):
        player = keeper_of(state.to_move) + shirt
        may_run = state.square[player] >= 0 and (role_of(state, player) != HOLDER or may_carry(state, tables))
        shirts |= (1 if may_run and (state.phase != RUN or player == state.runner) else 0) << shirt
    return shirts


@compiled
def next_offer(state: State, tables: Tables, desk: Desk, shirt: int) -> int:
    """The key of the best square that he has not tried since the last survey, or 0."""
    player = keeper_of(desk.side) + shirt
    role = role_of(state, player)
    price = CARRY_PRICE if role == HOLDER else STEP_PRICE
    return next_key(
        tables, desk, role, state.square[player], reach_of(role, state.points), int(price / UNIT), desk.ceilings[shirt]
    )


@compiled
def open_bids(state: State, tables: Tables, judge: Judge, desk: Desk, shirts: int) -> None:
    """The squares are surveyed anew only if the ball has moved, or much has been gained."""
    worth = desk.stage_worths[desk.stage]
    is_stale = state.ball != desk.surveyed_ball or abs(worth - desk.surveyed_worth) > STALE * desk.stake
    if is_stale:
        mark_promises(state, tables, judge, desk, shirts, state.points)
        desk.surveyed_ball, desk.surveyed_worth = NOWHERE if state.phase == RUN else state.ball, worth
    for shirt in range(tables.players):
        player, desk.offers[shirt], desk.bids[shirt] = keeper_of(desk.side) + shirt, 0, NO_BID
        if is_stale or desk.starts[shirt] != state.square[player]:
            desk.starts[shirt], desk.ceilings[shirt] = state.square[player], NO_CEILING
        if (shirts >> shirt) & 1 and role_of(state, player) != HOLDER:
            desk.offers[shirt] = next_offer(state, tables, desk, shirt)
            own = OWN_SQUARE * own_promise(state, tables, judge, desk, player)
            desk.bids[shirt] = desk.offers[shirt] // SQUARES - int(own) if desk.offers[shirt] else NO_BID


@compiled
def try_blocks(state: State, tables: Tables, judge: Judge, desk: Desk, copies: Array, shirts: int) -> None:
    """With the position described."""
    if not faces_shot(desk):
        return
    find_blocks(tables, judge, desk, state.points)
    count = desk.blocks
    for index in range(count):
        desk.keys[index] = desk.block_squares[index] * MAX_TEAM + desk.blockers[index]
    for index in range(count):
        square, shirt = divmod(desk.keys[index], MAX_TEAM)
        if (shirts >> shirt) & 1:
            try_run(state, tables, judge, desk, copies, keeper_of(desk.side) + shirt, square)


@compiled
def try_again(state: State, tables: Tables, judge: Judge, desk: Desk, copies: Array, shirts: int) -> None:
    """The runs that gained most when they were last tried."""
    count, ceiling = 0, NO_CEILING
    for index in range(desk.good):
        shirt, target = desk.good_runs[index] % MAX_TEAM, desk.good_runs[index] // MAX_TEAM % SQUARES
        fits = desk.good_runs[index] == name_run(state, keeper_of(desk.side) + shirt, target)
        if fits and (shirts >> shirt) & 1 and desk.good_costs[index] <= state.points and desk.good_gains[index] > 0:
            merit = desk.good_gains[index] / desk.stake / (2 + desk.good_costs[index])
            desk.keys[count], count = int(1 + min(merit, 1.0) / UNIT) * MAX_GOOD + index, count + 1
    for _ in range(min(count, 2 + desk.effort // 2)):
        ceiling = key_below(desk.keys, count, ceiling)
        name = desk.good_runs[ceiling % MAX_GOOD]
        try_run(state, tables, judge, desk, copies, keeper_of(desk.side) + name % MAX_TEAM, name // MAX_TEAM % SQUARES)


@compiled
def try_carries(state: State, tables: Tables, judge: Judge, desk: Desk, copies: Array, shirt: int) -> None:
    wanted = int(
        desk.effort * (FIRST_CARRIES if not desk.stage else FURTHER_CARRIES if state.carried else LATER_CARRIES)
    )
    for _ in range(3 * wanted):
        key = next_offer(state, tables, desk, shirt)
        if key == 0 or wanted == 0:
            return
        desk.ceilings[shirt] = key
        if try_run(state, tables, judge, desk, copies, keeper_of(desk.side) + shirt, key & SQUARE_MASK):
            wanted -= 1


@compiled
def try_best_bids(state: State, tables: Tables, judge: Judge, desk: Desk, copies: Array) -> None:
    """The tries go to whoever gains most by his next square, and each lowers his later bids."""
    runs = (LATER_RUNS if desk.stage else FIRST_RUNS) * (DEFENDING if holds_ball(state, 1 - desk.side) else 1.0)
    wanted = max(1, int(desk.effort * runs))
    for _ in range(3 * wanted):
        shirt = 0
        for other in range(tables.players):
            shirt = other if desk.bids[other] > desk.bids[shirt] else shirt
        player, key = keeper_of(desk.side) + shirt, desk.offers[shirt]
        if key == 0 or wanted == 0:
            return
        if key & SQUARE_MASK != state.ball and try_run(state, tables, judge, desk, copies, player, key & SQUARE_MASK):
            wanted, desk.bids[shirt] = wanted - 1, desk.bids[shirt] - int(CROWDING / UNIT / desk.effort)
        desk.ceilings[shirt] = key
        desk.offers[shirt] = next_offer(state, tables, desk, shirt)
        desk.bids[shirt] += desk.offers[shirt] // SQUARES - key // SQUARES if desk.offers[shirt] else NO_BID


@compiled
def try_runs(state: State, tables: Tables, judge: Judge, desk: Desk, copies: Array) -> None:
    shirts, desk.flooded = runners(state, tables), NOBODY
    look_ahead(state, tables, judge, desk, copies)
    open_bids(state, tables, judge, desk, shirts)
    try_blocks(state, tables, judge, desk, copies, shirts)
    if desk.stage:
        try_again(state, tables, judge, desk, copies, shirts)
    while shirts:
        shirt, shirts = lowest_bit(shirts), shirts & (shirts - 1)
        player = keeper_of(desk.side) + shirt
        if is_empty(state, state.ball) and distance(tables, state.square[player], state.ball) <= state.points:
            try_run(state, tables, judge, desk, copies, player, state.ball)
        if role_of(state, player) == HOLDER:
            try_carries(state, tables, judge, desk, copies, shirt)
    try_best_bids(state, tables, judge, desk, copies)
