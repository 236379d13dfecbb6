# SHIM
from soccero_agents.managers.planner.features.perspective import MAX_FEATURES  # noqa: F401, I001
from soccero_agents.managers.planner.features.perspective import Features  # noqa: F401
from soccero_agents.managers.planner.features.perspective import FEATURES  # noqa: F401
from soccero_agents.managers.planner.features.perspective import plane_row  # noqa: F401
from soccero_agents.managers.planner.features.perspective import around_row  # noqa: F401
from soccero_agents.managers.planner.features.perspective import start_features  # noqa: F401
from soccero_agents.managers.planner.features.perspective import add_row  # noqa: F401
from soccero_agents.managers.planner.features.perspective import add_fact  # noqa: F401
from soccero_agents.managers.planner.features.perspective import add_facts  # noqa: F401
