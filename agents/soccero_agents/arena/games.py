# SHIM
from soccero_agents.arena.blocks import Played  # noqa: F401
