# SHIM
from soccero_agents.managers.graphs import RESULT_ALONE, ExportedNetwork, OwnSettings
