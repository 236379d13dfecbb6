# SHIM
from soccero_gym.files import MAX_FILE_BYTES, AnyPath, beside, plain_name, read_bytes, read_text, user_path  # noqa: F401
