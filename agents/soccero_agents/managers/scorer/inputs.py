# SHIM
from soccero_agents.managers.scorer.scored_features import ACTION_FEATURES, CONTEXT_FEATURES  # noqa: F401
