# SHIM
from soccero_gym.files import write_atomically, write_json  # noqa: F401
