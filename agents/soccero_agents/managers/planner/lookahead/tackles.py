# SHIM
from soccero_agents.managers.planner.lookahead.beam import Tackles  # noqa: F401, I001
from soccero_agents.managers.planner.lookahead.beam import TACKLES  # noqa: F401
from soccero_agents.managers.planner.lookahead.beam import after_tackle  # noqa: F401
from soccero_agents.managers.planner.lookahead.beam import tackle_worth  # noqa: F401
from soccero_agents.managers.planner.lookahead.beam import find_tackles  # noqa: F401
