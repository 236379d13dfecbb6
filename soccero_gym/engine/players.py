"""Who stands where, and who is shown a card."""

from soccero_gym.compiling import compiled
from soccero_gym.engine import events
from soccero_gym.engine.board import in_zone, squared_distance, word_of
from soccero_gym.engine.names import (
    BORDER,
    FAR_GOAL_AREA,
    MAX_TEAM,
    NOBODY,
    OWN_GOAL_AREA,
    OWN_PENALTY_AREA,
    SENT_OFF,
)
from soccero_gym.engine.state import State
from soccero_gym.engine.tables import Tables


@compiled
def side_of(player: int) -> int:
    """0 for home's player and 1 for away's."""
    return player // MAX_TEAM


@compiled
def keeper_of(side: int) -> int:
    """The number of that side's keeper. His teammates follow by shirt."""
    return MAX_TEAM * side


@compiled
def is_keeper(player: int) -> bool:
    """Whether that player has shirt 0."""
    return player % MAX_TEAM == 0


@compiled
def count_at(state: State, side: int, square: int) -> int:
    """1 if a player of the side stands on the square, else 0."""
    return (state.occupied[word_of(square), side & 1] >> (square & 31)) & 1


@compiled
def is_empty(state: State, square: int) -> bool:
    """Whether no player stands on the square."""
    return ((state.occupied[word_of(square), 0] | state.occupied[word_of(square), 1]) >> (square & 31)) & 1 == 0


@compiled
def player_at(state: State, square: int) -> int:
    """The player on a square of the board, or NOBODY."""
    found = NOBODY
    for player in range(2 * MAX_TEAM):
        found += player + 1 if state.square[player] == square else 0
    return found


@compiled
def holds_ball(state: State, side: int) -> bool:
    """Whether a player of that side stands on the ball."""
    return state.ball >= 0 and count_at(state, side, state.ball) == 1


@compiled
def move_player(state: State, player: int, square: int) -> None:
    """Put the player on an empty square, or on TAKEN_OFF or SENT_OFF."""
    toggle_occupied(state, side_of(player), state.square[player])
    state.square[player] = square
    toggle_occupied(state, side_of(player), square)


@compiled
def toggle_occupied(state: State, side: int, square: int) -> None:
    """Flip the mark that a player of that side stands there. A square off the board has none."""
    if square >= 0:
        state.occupied[word_of(square), side] ^= 1 << (square & 31)


@compiled
def zones_closed_to(player: int) -> int:
    """Restriction 1: only a side's keeper may enter its goal area. Nobody leaves the pitch."""
    return BORDER | FAR_GOAL_AREA | (0 if is_keeper(player) else OWN_GOAL_AREA)


@compiled
def is_beside_teammate(state: State, tables: Tables, player: int, square: int) -> bool:
    """Restriction 2, for a pitch square. The player himself does not count."""
    side, width = side_of(player), tables.width
    count = count_at(state, side, square - 1) + count_at(state, side, square + 1)
    count += count_at(state, side, square - width) + count_at(state, side, square + width)
    gap = abs(square - state.square[player])
    return count > (1 if (gap == 1) | (gap == width) else 0)


@compiled
def is_keeper_at_home(state: State, tables: Tables, player: int) -> bool:
    """A keeper who stands in his own penalty area."""
    return is_keeper(player) and in_zone(tables, side_of(player), state.square[player], OWN_PENALTY_AREA)


@compiled
def nearest_player(state: State, tables: Tables, side: int, square: int, other_than: int) -> int:
    """Of equally near players, the lowest shirt."""
    nearest, least = NOBODY, 1 << 30
    for player in range(keeper_of(side), keeper_of(side) + tables.players):
        if player != other_than and state.square[player] >= 0:
            gap = squared_distance(tables, state.square[player], square)
            if gap < least:
                nearest, least = player, gap
    return nearest


@compiled
def nearest_field_player(state: State, tables: Tables, side: int, square: int) -> int:
    """That side's nearest player other than its keeper."""
    return nearest_player(state, tables, side, square, keeper_of(side))


@compiled
def team_size(state: State, tables: Tables, side: int) -> int:
    size = 0
    for player in range(keeper_of(side), keeper_of(side) + tables.players):
        size += 0 if state.square[player] == SENT_OFF else 1
    return size


@compiled
def show_card(state: State, tables: Tables, player: int, red: bool) -> None:
    """Red or a second yellow sends off, but never a keeper, nor a player of a side that is down to its fewest."""
    state.events |= events.RED_CARD if red else events.YELLOW_CARD
    state.booked = player
    state.yellow[player] += 0 if red else 1
    spared = is_keeper(player) or team_size(state, tables, side_of(player)) <= tables.fewest_players
    if (red or state.yellow[player] >= 2) and not spared:
        state.events |= events.SENDING_OFF
        move_player(state, player, SENT_OFF)
