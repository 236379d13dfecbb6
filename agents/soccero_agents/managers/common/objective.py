# SHIM
from soccero_agents.core.units import RESULT_IN_GOALS  # noqa: F401, I001
from soccero_agents.core.units import standing  # noqa: F401
from soccero_agents.core.units import Objective  # noqa: F401
