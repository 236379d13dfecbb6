# SHIM
from soccero_gym.files import plain_keys, read_toml  # noqa: F401
