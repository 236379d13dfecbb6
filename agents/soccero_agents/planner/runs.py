"""Planning runs and tackles. A run is judged as if the turn ended with it, plus what the points left may do."""

from soccero_agents.planner.blocks import SMALL_SHOT, find_blocks
from soccero_agents.planner.judge import worth
from soccero_agents.planner.layout import LOOSE, RANGE
from soccero_agents.planner.options import (
    CARRYING,
    FETCHING,
    KEEPING,
    OUTCOME,
    RUNNING,
    TACKLING,
    WORST,
    copy_of,
    give_dice,
    offer,
)
from soccero_agents.planner.records import Desk, Judge
from soccero_agents.planner.survey import HOLDER, KEEPER, UNIT, next_key, reach_of, role_of, survey
from soccero_agents.scripted.footwork import first_run
from soccero_gym.compiling import Array, compiled
from soccero_gym.compiling.bits import lowest_bit
from soccero_gym.engine.board import distance, in_frame
from soccero_gym.engine.moves import reach_decision
from soccero_gym.engine.names import DECLARE, MAX_TEAM, NOWHERE, RUN, SQUARE_MASK, TURN_OVER
from soccero_gym.engine.players import holds_ball, is_empty, keeper_of
from soccero_gym.engine.running import can_reach_holder, may_carry, run_to
from soccero_gym.engine.state import State
from soccero_gym.engine.tables import Tables
from soccero_gym.engine.tackling import tackle
from soccero_gym.engine.whistle import end_turn

POINT = 0.001  # the price of one, in stakes
BLOCKED = 0.7  # what a certain goal that further runs would block counts, in stakes


@compiled
def faces_shot(desk: Desk) -> bool:
    """In the position last described."""
    return desk.attacker != desk.side and desk.situation < LOOSE and desk.ground_shot > SMALL_SHOT


@compiled
def note_blocks(rules: Tables, judge: Judge, desk: Desk, points: int) -> None:
    for shirt in range(rules.players):
        desk.first_blocks[shirt] = NOWHERE
    if faces_shot(desk):
        find_blocks(rules, judge, desk, points)
        for index in range(desk.blocks):
            desk.first_blocks[desk.blockers[index]] = desk.block_squares[index]


@compiled
def worth_if_ended(copy: State, rules: Tables, judge: Judge, desk: Desk) -> float:
    if copy.phase != TURN_OVER:
        end_turn(copy)
    reach_decision(copy, rules)
    return worth(copy, rules, judge, desk)


@compiled
def first_action(state: State, rules: Tables, player: int, square: int) -> int:
    """The square if the player has been selected, and otherwise his own."""
    return in_frame(rules, state.to_move, square if state.phase == RUN else state.square[player])


@compiled
def try_run(state: State, rules: Tables, judge: Judge, desk: Desk, copies: Array, player: int, target: int) -> bool:
    """False if he cannot get there."""
    corner = first_run(state, rules, player, target)
    if corner == NOWHERE:
        return False
    cost, role, copy = (
        distance(rules, state.square[player], target),
        role_of(state, player),
        copy_of(state, copies, OUTCOME),
    )
    copy.runner = player
    run_to(copy, rules, target)
    found = worth_if_ended(copy, rules, judge, desk)
    left = state.points - cost
    blocks_on = left > 0 and copy.phase == DECLARE and faces_shot(desk)
    if blocks_on:
        find_blocks(rules, judge, desk, left)
    for more in range(left + 1 if blocks_on else 1):
        saved = BLOCKED * desk.stake * (desk.ground_shot - desk.shot_left[more]) if blocks_on else 0.0
        desk.best_run[cost + more] = max(desk.best_run[cost + more], found + saved)
    kind = FETCHING if target == state.ball else CARRYING if role == HOLDER else KEEPING if role == KEEPER else RUNNING
    found += saved + POINT * desk.stake * left
    offer(desk, first_action(state, rules, player, corner), found, kind, cost)
    return True


@compiled
def try_runs_of(state: State, rules: Tables, judge: Judge, desk: Desk, copies: Array, player: int) -> None:
    role, start = role_of(state, player), state.square[player]
    if is_empty(state, state.ball) and distance(rules, start, state.ball) <= state.points:
        try_run(state, rules, judge, desk, copies, player, state.ball)
    if desk.first_blocks[player % MAX_TEAM] != NOWHERE:
        try_run(state, rules, judge, desk, copies, player, desk.first_blocks[player % MAX_TEAM])
    if role == HOLDER:
        wanted = (2 if state.carried else 6 if state.phase == RUN else 3) * desk.effort
    else:
        wanted = desk.effort if state.phase == RUN else max(1, desk.effort // 4)
    key = 1 << 31
    for _ in range(2 * wanted + 3):
        key = next_key(rules, desk, role, start, reach_of(role, state.points), int(POINT / UNIT), key)
        if key and key & SQUARE_MASK != state.ball:
            wanted -= 1 if try_run(state, rules, judge, desk, copies, player, key & SQUARE_MASK) else 0
        if wanted == 0 or key == 0:
            return


@compiled
def tackle_with_dice(
    state: State, rules: Tables, judge: Judge, desk: Desk, copies: Array, player: int, tacklers: int, holders: int
) -> float:
    copy = copy_of(state, copies, OUTCOME)
    copy.runner = player
    give_dice(copy, tacklers, holders)
    tackle(copy, rules)
    return worth_if_ended(copy, rules, judge, desk)


@compiled
def tackle_worth(state: State, rules: Tables, judge: Judge, desk: Desk, copies: Array, player: int) -> float:
    won = tackle_with_dice(state, rules, judge, desk, copies, player, 2, 1)
    lost = tackle_with_dice(state, rules, judge, desk, copies, player, 1, 2)
    tied = tackle_with_dice(state, rules, judge, desk, copies, player, 1, 1) if rules.fouls else lost
    return (15 * won + 15 * lost + 6 * tied) / 36


@compiled
def runners(state: State, rules: Tables) -> int:
    """A bit for each shirt that may run. The planner never leaves the ball, so a holder must be allowed to carry."""
    shirts = 0
    for shirt in range(rules.players):
        player = keeper_of(state.to_move) + shirt
        may_run = state.square[player] >= 0 and (role_of(state, player) != HOLDER or may_carry(state, rules))
        shirts |= (1 if may_run and (state.phase != RUN or player == state.runner) else 0) << shirt
    return shirts


@compiled
def plan_runs(state: State, rules: Tables, judge: Judge, desk: Desk, copies: Array, with_tackles: bool) -> None:
    """Offers them, and notes the best of each cost."""
    for cost in range(RANGE + 1):
        desk.best_run[cost], desk.best_tackle[cost] = WORST, WORST
    shirts = runners(state, rules)
    survey(state, rules, judge, desk, copies, shirts, state.points)
    note_blocks(rules, judge, desk, state.points)
    with_tackles = with_tackles and holds_ball(state, 1 - state.to_move)
    while shirts:
        player, shirts = keeper_of(state.to_move) + lowest_bit(shirts), shirts & (shirts - 1)
        try_runs_of(state, rules, judge, desk, copies, player)
        if with_tackles and can_reach_holder(state, rules, player, min(6, state.points)):
            found = tackle_worth(state, rules, judge, desk, copies, player)
            cost = distance(rules, state.square[player], state.ball)
            desk.best_tackle[cost] = max(desk.best_tackle[cost], found)
            offer(desk, first_action(state, rules, player, state.ball), found, TACKLING, state.points)
