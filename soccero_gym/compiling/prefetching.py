# SHIM
from soccero_gym.compiling import prefetch  # noqa: F401
