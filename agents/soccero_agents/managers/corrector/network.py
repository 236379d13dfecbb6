# SHIM
from soccero_agents.managers.corrector import SHARPNESS  # noqa: F401, I001
from soccero_agents.managers.corrector import CorrectorSettings  # noqa: F401
from soccero_agents.managers.corrector import Candidates as Options  # noqa: F401
from soccero_agents.managers.corrector import list_options  # noqa: F401
from soccero_agents.managers.corrector import CorrectorNetwork  # noqa: F401
