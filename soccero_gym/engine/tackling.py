"""Section 5: the tackle."""

from soccero_gym.compiling import compiled
from soccero_gym.engine import events
from soccero_gym.engine.board import step_towards
from soccero_gym.engine.dice import roll
from soccero_gym.engine.names import DIRECT
from soccero_gym.engine.players import move_player, player_at, show_card, side_of
from soccero_gym.engine.referee import call_foul, consult_referee, win_tackle
from soccero_gym.engine.state import State
from soccero_gym.engine.tables import Tables
from soccero_gym.engine.whistle import give_turn


@compiled
def tackle(state: State, tables: Tables) -> None:
    """The runner goes to the last square before the holder, and each rolls a die."""
    tackler, holder = state.runner, player_at(state, state.ball)
    state.events |= events.TACKLE
    move_player(state, tackler, state.ball - step_towards(tables, state.square[tackler], state.ball))
    tacklers_die = roll(state)
    holders_die = roll(state)
    if tacklers_die > holders_die:
        win_tackle(state, tackler)
    elif tacklers_die < holders_die or not tables.fouls:
        give_turn(state, side_of(holder))
    elif tables.referee:
        consult_referee(state, tables, tackler, holder)
    else:
        if tacklers_die == 6:
            show_card(state, tables, tackler, False)
        call_foul(state, side_of(holder), DIRECT)
