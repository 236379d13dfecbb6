# SHIM
from soccero_gym.files import AnyCase, Checked, Model, Real, Switch, Whole, check_format, describe, read_json, reading  # noqa: F401
