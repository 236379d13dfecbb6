# SHIM
from soccero_gym.rules.officials import SUMS  # noqa: F401
