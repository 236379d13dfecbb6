# SHIM
from soccero_gym.states import deal_streams, fresh_copies, fresh_stream  # noqa: F401
