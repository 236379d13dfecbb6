# SHIM
from soccero_agents.arena.schedule import BLOCK_GAMES, Block, Pair, checked_games, dice_seed, versions  # noqa: F401
from soccero_agents.arena.schedule import Schedule as Plan  # noqa: F401
