# SHIM
from soccero_agents.managers.planner.lookahead.planning import Workspace  # noqa: F401, I001
from soccero_agents.managers.planner.lookahead.planning import WORKSPACE  # noqa: F401
from soccero_agents.managers.planner.lookahead.planning import begin_decision  # noqa: F401
