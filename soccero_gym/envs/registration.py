# SHIM
from soccero_gym.registration import IDS, register_environments  # noqa: F401
