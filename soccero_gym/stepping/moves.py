# SHIM
from soccero_gym.states import ascend_within, first_refused, mark_illegal, play_moves  # noqa: F401
