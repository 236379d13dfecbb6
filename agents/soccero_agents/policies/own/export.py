# SHIM
from soccero_agents.policies.export import export
