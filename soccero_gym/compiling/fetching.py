# SHIM
from soccero_gym.compiling import fetch_beyond  # noqa: F401
