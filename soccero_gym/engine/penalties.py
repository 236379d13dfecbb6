"""Section 12: the penalty chart and the shoot-out."""

from soccero_gym.compiling import compiled
from soccero_gym.engine import events
from soccero_gym.engine.board import row_in_frame, square_at
from soccero_gym.engine.declaring import declare
from soccero_gym.engine.dice import roll, roll_two
from soccero_gym.engine.goals import count_goal, keeper_gains
from soccero_gym.engine.names import AWAY, CORNER, GOAL_KICK, HOME, NOWHERE, OPEN_PLAY, SHOOT, THROW_IN
from soccero_gym.engine.players import nearest_field_player, nearest_player, player_at
from soccero_gym.engine.possession import gain_ball
from soccero_gym.engine.state import State
from soccero_gym.engine.tables import Tables
from soccero_gym.engine.whistle import award, end_turn, give_turn

FIRST_KICKS, MOST_KICKS = 5, 30


@compiled
def penalty_scores(total: int) -> bool:
    return total != 2 and total != 7 and total != 12


@compiled
def after_miss(state: State, tables: Tables) -> None:
    attack, die = state.turn_side, roll(state)
    state.events |= events.PENALTY_MISSED
    if die == 1:
        gain_ball(state, nearest_player(state, tables, attack, state.ball, player_at(state, state.ball)))
        give_turn(state, attack)
    elif die == 6:
        keeper_gains(state)
    else:
        award(state, 1 - attack, GOAL_KICK, NOWHERE)


@compiled
def after_save(state: State, tables: Tables) -> None:
    attack, first = state.turn_side, roll(state)
    second = roll(state)
    state.events |= events.PENALTY_SAVED
    if first <= 2 and second <= 4:
        give_turn(state, attack)
    elif first <= 2:
        state.events |= events.REBOUND
        declare(state, tables, SHOOT)
    elif second >= 4 and first % 2 == 1:
        award(state, attack, CORNER, NOWHERE)
    elif second >= 4:
        award(state, attack, THROW_IN, square_at(tables, attack, 0, row_in_frame(tables, attack, state.ball)))
    elif first <= 4:
        keeper_gains(state)
    else:
        gain_ball(state, nearest_field_player(state, tables, 1 - attack, state.ball))
        end_turn(state)


@compiled
def take_charted_penalty(state: State, tables: Tables) -> None:
    state.events |= events.SHOT
    state.restart = OPEN_PLAY
    total = roll_two(state)
    if penalty_scores(total):
        count_goal(state)
    elif total == 7:
        after_save(state, tables)
    else:
        after_miss(state, tables)


@compiled
def is_shootout_decided(state: State, kicks: int) -> bool:
    """After this many kicks in all, one side cannot be caught in the first five each, or in this pair."""
    home_kicks, away_kicks = (kicks + 1) // 2, kicks // 2
    each, lead = max(FIRST_KICKS, home_kicks), state.shootout[HOME] - state.shootout[AWAY]
    return lead > each - away_kicks or -lead > each - home_kicks


@compiled
def hold_shootout(state: State) -> None:
    state.events |= events.SHOOTOUT
    for kick in range(2 * MOST_KICKS):
        state.shootout[kick % 2] += 1 if penalty_scores(roll_two(state)) else 0
        if is_shootout_decided(state, kick + 1):
            break
