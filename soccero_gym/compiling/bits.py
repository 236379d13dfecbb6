# SHIM
from soccero_gym.compiling import count_bits, highest_bit, lowest_bit, spread_bits  # noqa: F401
