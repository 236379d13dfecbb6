# SHIM
from soccero_agents.managers.scripted.habits import FAR_AWAY  # noqa: F401, I001
from soccero_agents.managers.scripted.habits import rows_to_goal  # noqa: F401
from soccero_agents.managers.scripted.habits import off_centre  # noqa: F401
from soccero_agents.managers.scripted.habits import way_to_goal  # noqa: F401
from soccero_agents.managers.scripted.habits import towards_goal  # noqa: F401
from soccero_agents.managers.scripted.habits import steps_to  # noqa: F401
from soccero_agents.managers.scripted.habits import closest_player  # noqa: F401
from soccero_agents.managers.scripted.habits import barred_by_kick  # noqa: F401
from soccero_agents.managers.scripted.habits import scoring_chance  # noqa: F401
from soccero_agents.managers.scripted.habits import read_shot  # noqa: F401
from soccero_agents.managers.scripted.habits import header_chance  # noqa: F401
from soccero_agents.managers.scripted.habits import turns_left  # noqa: F401
