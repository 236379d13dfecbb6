# SHIM
from soccero_agents.managers.networks import add_product  # noqa: F401, I001
from soccero_agents.managers.networks import dense  # noqa: F401
from soccero_agents.managers.networks import Layers  # noqa: F401
from soccero_agents.managers.networks import relu  # noqa: F401
