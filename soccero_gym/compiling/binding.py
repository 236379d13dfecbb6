# SHIM
from soccero_gym.compiling import bound  # noqa: F401
