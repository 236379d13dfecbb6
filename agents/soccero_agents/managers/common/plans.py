# SHIM
from soccero_agents.core.plans import Plans  # noqa: F401, I001
from soccero_agents.core.plans import padded  # noqa: F401
from soccero_agents.core.plans import play_plans  # noqa: F401
from soccero_agents.core.plans import ball_plans  # noqa: F401
