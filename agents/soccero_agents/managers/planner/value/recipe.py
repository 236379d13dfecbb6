# SHIM
from soccero_agents.managers.planner.value_network import KNOT_GAP  # noqa: F401, I001
from soccero_agents.managers.planner.value_network import OWN_GAIN  # noqa: F401
from soccero_agents.managers.planner.value_network import PLAYER_GAIN  # noqa: F401
from soccero_agents.managers.planner.value_network import FACT_SPREAD  # noqa: F401
from soccero_agents.managers.planner.value_network import KNOT_SPREAD  # noqa: F401
from soccero_agents.managers.planner.value_network import Mixture as Recipe  # noqa: F401
from soccero_agents.managers.planner.value_network import recipe_for  # noqa: F401
