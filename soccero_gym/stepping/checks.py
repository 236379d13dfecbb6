# SHIM
from soccero_gym.states import RowError, as_actions, as_array, checked_actions, checked_rows, distinct_rows  # noqa: F401
