# SHIM
from soccero_agents.core.units import GOALS_A_TURN  # noqa: F401, I001
from soccero_agents.core.units import turns_to_play  # noqa: F401
from soccero_agents.core.units import likely_result  # noqa: F401
