# SHIM
from soccero_agents.managers.shared import on  # noqa: F401, I001
from soccero_agents.managers.shared import put  # noqa: F401
