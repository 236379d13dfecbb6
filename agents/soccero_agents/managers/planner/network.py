# SHIM
from soccero_agents.managers.planner import PLAYING_WIDTH  # noqa: F401, I001
from soccero_agents.managers.planner import PlannerUnits  # noqa: F401
from soccero_agents.managers.planner import PlannerSettings  # noqa: F401
from soccero_agents.managers.planner import PlannerNetwork  # noqa: F401
