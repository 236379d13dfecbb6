"""The space of an observation, for programs that need it without an environment."""

from soccero_gym.observations.kinds import observation_space

__all__ = ["observation_space"]
