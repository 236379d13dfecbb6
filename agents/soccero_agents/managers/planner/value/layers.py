# SHIM
from soccero_agents.managers.planner.value_network import DIFFERENCE  # noqa: F401, I001
from soccero_agents.managers.planner.value_network import GOALS  # noqa: F401
from soccero_agents.managers.planner.value_network import DRIFT  # noqa: F401
from soccero_agents.managers.planner.value_network import OUTPUTS  # noqa: F401
from soccero_agents.managers.planner.value_network import BIAS  # noqa: F401
from soccero_agents.managers.planner.value_network import ZERO  # noqa: F401
from soccero_agents.managers.planner.value_network import ValueNetwork as Network  # noqa: F401
from soccero_agents.managers.planner.value_network import Activations  # noqa: F401
from soccero_agents.managers.planner.value_network import NETWORK  # noqa: F401
from soccero_agents.managers.planner.value_network import ACTIVATIONS  # noqa: F401
from soccero_agents.managers.planner.value_network import list_active_units  # noqa: F401
from soccero_agents.managers.planner.value_network import forward  # noqa: F401
from soccero_agents.managers.planner.value_network import backward  # noqa: F401
