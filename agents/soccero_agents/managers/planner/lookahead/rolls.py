# SHIM
from soccero_agents.managers.planner.lookahead.planning import POINTS  # noqa: F401, I001
from soccero_agents.managers.planner.lookahead.planning import DOUBLE  # noqa: F401
from soccero_agents.managers.planner.lookahead.planning import CASES  # noqa: F401
from soccero_agents.managers.planner.lookahead.planning import STAND_IN  # noqa: F401
from soccero_agents.managers.planner.lookahead.planning import ONE_DIE_ROLLS  # noqa: F401
from soccero_agents.managers.planner.lookahead.planning import TWO_DICE_ROLLS  # noqa: F401
from soccero_agents.managers.planner.lookahead.planning import RollWorths as Rolls  # noqa: F401
from soccero_agents.managers.planner.lookahead.planning import ROLLS  # noqa: F401
from soccero_agents.managers.planner.lookahead.planning import best_run_with  # noqa: F401
from soccero_agents.managers.planner.lookahead.planning import roll_for_moves  # noqa: F401
from soccero_agents.managers.planner.lookahead.planning import forget_moves  # noqa: F401
from soccero_agents.managers.planner.lookahead.planning import find_moves_by_roll  # noqa: F401
from soccero_agents.managers.planner.lookahead.planning import find_turns_by_roll  # noqa: F401
from soccero_agents.managers.planner.lookahead.planning import best_without_kick  # noqa: F401
from soccero_agents.managers.planner.lookahead.planning import roll_worth  # noqa: F401
from soccero_agents.managers.planner.lookahead.planning import best_roll_worth  # noqa: F401
