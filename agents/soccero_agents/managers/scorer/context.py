# SHIM
from soccero_agents.managers.scorer.inputs import STAGE_AT  # noqa: F401, I001
from soccero_agents.managers.scorer.inputs import CLOCK_AT  # noqa: F401
from soccero_agents.managers.scorer.inputs import TURN_AT  # noqa: F401
from soccero_agents.managers.scorer.inputs import ACTOR_AT  # noqa: F401
from soccero_agents.managers.scorer.inputs import RAYS_AT  # noqa: F401
from soccero_agents.managers.scorer.inputs import TEAMS_AT  # noqa: F401
from soccero_agents.managers.scorer.inputs import TEAM_SIZE  # noqa: F401
from soccero_agents.managers.scorer.inputs import CONTEXT_FEATURES  # noqa: F401
from soccero_agents.managers.scorer.inputs import write_clock  # noqa: F401
from soccero_agents.managers.scorer.inputs import write_turn  # noqa: F401
from soccero_agents.managers.scorer.inputs import write_actor  # noqa: F401
from soccero_agents.managers.scorer.inputs import write_rays  # noqa: F401
from soccero_agents.managers.scorer.inputs import passes  # noqa: F401
from soccero_agents.managers.scorer.inputs import write_team  # noqa: F401
from soccero_agents.managers.scorer.inputs import write_context  # noqa: F401
