# SHIM
from soccero_gym.compiling import atomic_load, atomic_raise_to, pause  # noqa: F401
