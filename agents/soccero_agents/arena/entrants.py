# SHIM
from soccero_agents.arena.programs import ProgramManager  # noqa: F401
from soccero_agents.arena.schedule import enter, load_any  # noqa: F401
