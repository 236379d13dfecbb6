# SHIM
from soccero_agents.managers.scorer import ALWAYS  # noqa: F401, I001
from soccero_agents.managers.scorer import SALT  # noqa: F401
from soccero_agents.managers.scorer import sampling_weight  # noqa: F401
from soccero_agents.managers.scorer import list_options  # noqa: F401
from soccero_agents.managers.scorer import ScoredActions as Options  # noqa: F401
from soccero_agents.managers.scorer import describe  # noqa: F401
