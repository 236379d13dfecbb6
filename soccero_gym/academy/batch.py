# SHIM
from soccero_gym.academy.envs import ScenarioBatch  # noqa: F401
