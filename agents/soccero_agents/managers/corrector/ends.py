# SHIM
from soccero_agents.managers.corrector import COLUMNS  # noqa: F401, I001
from soccero_agents.managers.corrector import ROWS  # noqa: F401
from soccero_agents.managers.corrector import KNOTS  # noqa: F401
from soccero_agents.managers.corrector import FACTS  # noqa: F401
from soccero_agents.managers.corrector import END_FEATURES  # noqa: F401
from soccero_agents.managers.corrector import write_end  # noqa: F401
from soccero_agents.managers.corrector import describe_ends  # noqa: F401
