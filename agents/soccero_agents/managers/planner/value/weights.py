# SHIM
from soccero_agents.managers.planner.value_network import STORED_AS  # noqa: F401, I001
from soccero_agents.managers.planner.value_network import tensor_shapes  # noqa: F401
from soccero_agents.managers.planner.value_network import build_network  # noqa: F401
