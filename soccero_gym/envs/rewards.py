# SHIM
from soccero_gym.rewards import REWARDS  # noqa: F401
