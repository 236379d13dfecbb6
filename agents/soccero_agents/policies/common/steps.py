# SHIM
from soccero_agents.policies.maskable import StepBuffer
from soccero_agents.policies.policy import advantages_of
