# SHIM
from soccero_gym.rules.settings import SOURCES, TAGS  # noqa: F401
