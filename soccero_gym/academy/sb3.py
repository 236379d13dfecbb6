"""The old place of `ScenarioVecEnv`."""

from soccero_gym.sb3 import ScenarioVecEnv

__all__ = ["ScenarioVecEnv"]
