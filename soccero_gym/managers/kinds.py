# SHIM
from soccero_gym.managers.protocol import name_of  # noqa: F401
