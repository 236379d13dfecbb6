# SHIM
from soccero_gym.rewards import ENDING, SUCCESS, UNDECIDED, judge, judged_move  # noqa: F401
