# SHIM
from soccero_agents.core.plans import choose  # noqa: F401, I001
