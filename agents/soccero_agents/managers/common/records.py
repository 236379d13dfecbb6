# SHIM
from soccero_agents.managers.shared import CACHE_LINE  # noqa: F401, I001
from soccero_agents.managers.shared import padded_dtype  # noqa: F401
from soccero_agents.managers.shared import blank  # noqa: F401
