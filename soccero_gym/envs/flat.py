"""The names of the entries of the "vector" observation."""

from soccero_gym.observations.vector import vector_names

__all__ = ["vector_names"]
