# SHIM
from soccero_agents.managers.planner.value_network import Valuer as Evaluator  # noqa: F401, I001
from soccero_agents.managers.planner.value_network import ValuerArrays as EvaluatorArrays  # noqa: F401
from soccero_agents.managers.planner.value_network import ValueFunction  # noqa: F401
from soccero_agents.managers.planner.value_network import build_value  # noqa: F401
from soccero_agents.managers.planner.value_network import standing_of  # noqa: F401
from soccero_agents.managers.planner.value_network import discount_of  # noqa: F401
from soccero_agents.managers.planner.value_network import output_mix  # noqa: F401
from soccero_agents.managers.planner.value_network import sign_for  # noqa: F401
from soccero_agents.managers.planner.value_network import value  # noqa: F401
from soccero_agents.managers.planner.value_network import find_gradient  # noqa: F401
from soccero_agents.managers.planner.value_network import feature_gain  # noqa: F401
