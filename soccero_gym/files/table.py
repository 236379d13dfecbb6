# SHIM
from soccero_gym.files import Row, read_table, whole_cell  # noqa: F401
