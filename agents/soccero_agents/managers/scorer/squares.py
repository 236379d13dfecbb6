# SHIM
from soccero_agents.managers.scorer.inputs import PLACE_AT  # noqa: F401, I001
from soccero_agents.managers.scorer.inputs import BALL_AT  # noqa: F401
from soccero_agents.managers.scorer.inputs import SHOTS_AT  # noqa: F401
from soccero_agents.managers.scorer.inputs import COMPANY_AT  # noqa: F401
from soccero_agents.managers.scorer.inputs import SQUARE_FEATURES  # noqa: F401
from soccero_agents.managers.scorer.inputs import OCCUPANT_AT  # noqa: F401
from soccero_agents.managers.scorer.inputs import MOVE_AT  # noqa: F401
from soccero_agents.managers.scorer.inputs import BUTTONS_AT  # noqa: F401
from soccero_agents.managers.scorer.inputs import ACTION_FEATURES  # noqa: F401
from soccero_agents.managers.scorer.inputs import write_place  # noqa: F401
from soccero_agents.managers.scorer.inputs import write_from_ball  # noqa: F401
from soccero_agents.managers.scorer.inputs import write_shots  # noqa: F401
from soccero_agents.managers.scorer.inputs import company  # noqa: F401
from soccero_agents.managers.scorer.inputs import write_square  # noqa: F401
from soccero_agents.managers.scorer.inputs import write_occupant  # noqa: F401
from soccero_agents.managers.scorer.inputs import write_move  # noqa: F401
from soccero_agents.managers.scorer.inputs import write_action  # noqa: F401
