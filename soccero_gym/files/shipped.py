# SHIM
from soccero_gym.files.inputs import CONFIGS, locate, shipped  # noqa: F401
