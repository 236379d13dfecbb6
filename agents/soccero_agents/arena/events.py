# SHIM
from soccero_agents.arena.tournaments import Options, match, tournament  # noqa: F401
from soccero_agents.arena.tournaments import Tournament as Event  # noqa: F401
from soccero_agents.arena.tournaments import make_schedule as make_plan  # noqa: F401
from soccero_agents.arena.tournaments import run_schedule as run_plan  # noqa: F401
