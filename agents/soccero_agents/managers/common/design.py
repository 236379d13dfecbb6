# SHIM
from soccero_agents.managers.networks import Weights  # noqa: F401, I001
from soccero_agents.managers.networks import Units  # noqa: F401
from soccero_agents.managers.networks import SearchWidth  # noqa: F401
from soccero_agents.managers.networks import Steps  # noqa: F401
from soccero_agents.managers.networks import GRAPH  # noqa: F401
from soccero_agents.managers.networks import REPLIES  # noqa: F401
from soccero_agents.managers.networks import GUIDE  # noqa: F401
from soccero_agents.managers.networks import UNTRAINED  # noqa: F401
from soccero_agents.core.plans import END  # noqa: F401
from soccero_agents.managers.networks import ABSENT  # noqa: F401
from soccero_agents.managers.networks import FULL_WIDTH  # noqa: F401
from soccero_agents.managers.networks import NARROWEST  # noqa: F401
from soccero_agents.core.plans import Scores  # noqa: F401
from soccero_agents.managers.networks import Network  # noqa: F401
from soccero_agents.managers.networks import Settings  # noqa: F401
from soccero_agents.core.plans import legal_scores  # noqa: F401
