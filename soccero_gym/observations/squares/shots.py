# SHIM
from soccero_gym.observations.threats import (  # noqa: F401
    AHEAD,
    ANY,
    ANY_TO_KEEPER,
    KINDS,
    LEFT,
    RIGHT,
    SHOT_ROWS,
    STRAIGHT,
    STRAIGHT_TO_KEEPER,
    clear_pitch,
    map_shots,
    route_column,
    trace_shots,
)
