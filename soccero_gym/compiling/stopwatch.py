# SHIM
from soccero_gym.compiling.progress import stopwatch  # noqa: F401
