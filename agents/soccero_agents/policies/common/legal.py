# SHIM
from soccero_agents.policies.maskable import LegalPolicy
from soccero_agents.policies.policy import LegalDistribution
