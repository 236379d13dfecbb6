# SHIM
from soccero_gym.compiling import on_stack  # noqa: F401
