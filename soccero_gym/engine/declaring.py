"""Section 4: declaring, and the rolls that give the points."""

from soccero_gym.compiling import compiled
from soccero_gym.engine.actions import allow_if
from soccero_gym.engine.board import in_zone
from soccero_gym.engine.dice import roll
from soccero_gym.engine.names import (
    AIM,
    ANNOUNCED_SHOT,
    CORNER,
    HANDS,
    ONE,
    ONE_DIE,
    OPEN_PLAY,
    PENALTY,
    SELECT,
    SHOOT,
    SHOOTING_RANGE,
    TWO,
    TWO_DICE,
)
from soccero_gym.engine.players import holds_ball, is_keeper_at_home, keeper_of
from soccero_gym.engine.state import State
from soccero_gym.engine.tables import Tables


@compiled
def may_shoot(state: State, tables: Tables) -> bool:
    if state.restart != OPEN_PLAY:
        return state.restart == CORNER or state.restart == PENALTY
    return holds_ball(state, state.to_move) and in_zone(tables, state.to_move, state.ball, SHOOTING_RANGE)


@compiled
def may_use_hands(state: State, tables: Tables) -> bool:
    keeper = keeper_of(state.to_move)
    if not tables.start_kick or state.restart != OPEN_PLAY or state.square[keeper] != state.ball:
        return False
    return is_keeper_at_home(state, tables, keeper) and state.back_pass != state.to_move


@compiled
def allow_declarations(state: State, tables: Tables) -> None:
    allow_if(state, tables.squares + ONE, state.restart != PENALTY)
    allow_if(state, tables.squares + TWO, state.restart != PENALTY)
    allow_if(state, tables.squares + SHOOT, may_shoot(state, tables))
    allow_if(state, tables.squares + HANDS, may_use_hands(state, tables))


@compiled
def roll_kick_die(state: State) -> None:
    state.may_bend = roll(state) >= 4
    state.phase = AIM


@compiled
def roll_lofted(state: State, kind: int) -> None:
    """A header or a throw: one die, straight, and in the air."""
    state.roll, state.points, state.may_bend, state.in_air, state.phase = kind, roll(state), False, True, AIM


@compiled
def declare(state: State, tables: Tables, button: int) -> None:
    """ONE, TWO or SHOOT. A shot and the kick of a restart go straight to the kick die."""
    first = roll(state)
    second = 0 if button == ONE else roll(state)
    state.roll = ONE_DIE if button == ONE else TWO_DICE if button == TWO else ANNOUNCED_SHOT
    state.points = first + second
    state.in_air = tables.air and first == second
    state.phase = SELECT
    if button == SHOOT or state.restart != OPEN_PLAY:
        roll_kick_die(state)
