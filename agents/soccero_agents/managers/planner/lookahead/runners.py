"""Who may run, and as what. A shirt mask is a set of one side's players, with a bit for each shirt."""

from soccero_gym.compiling import compiled
from soccero_gym.toolkit import RUN, State, Tables, in_frame, is_keeper, keeper_of, may_carry

FIELD_PLAYER, KEEPER, HOLDER, ROLES = range(4)
KEEPERS_REACH = 4  # the longest run that is tried for him


@compiled
def player_of(side: int, shirt: int) -> int:
    """His index in the state. The keeper wears shirt 0."""
    return keeper_of(side) + shirt


@compiled
def role_of(state: State, player: int) -> int:
    if state.square[player] == state.ball and not state.left_ball:
        return HOLDER
    return KEEPER if is_keeper(player) else FIELD_PLAYER


@compiled
def reach_of(role: int, points: int) -> int:
    return min(points, KEEPERS_REACH) if role == KEEPER else points


@compiled
def start_of(state: State, tables: Tables, player: int) -> int:
    """A player who is off the board starts from his goal."""
    return state.square[player] if state.square[player] >= 0 else in_frame(tables, state.to_move, tables.goal_mouth)


@compiled
def runners(state: State, tables: Tables) -> int:
    """The shirt mask of those who may run. The planner never leaves the ball, so a holder must be allowed to carry."""
    shirt_mask = 0
    for shirt in range(tables.players):
        player = player_of(state.to_move, shirt)
        may_run = state.square[player] >= 0 and (role_of(state, player) != HOLDER or may_carry(state, tables))
        shirt_mask |= (1 if may_run and (state.phase != RUN or player == state.runner) else 0) << shirt
    return shirt_mask


@compiled
def first_action(state: State, tables: Tables, player: int, square: int) -> int:
    """Of a run: the square if the player has been selected, and otherwise his own."""
    return in_frame(tables, state.to_move, square if state.phase == RUN else state.square[player])
