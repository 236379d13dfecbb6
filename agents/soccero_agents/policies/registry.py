"""The policy of each design in `managers.designs`. It is a table of its own because these need torch."""

from soccero_agents.policies.corrector import CorrectorPolicy
from soccero_agents.policies.network import MlpPolicy, NetworkPolicy
from soccero_agents.policies.planner import PlannerPolicy
from soccero_agents.policies.policy import Policy
from soccero_agents.policies.scorer import ScorerPolicy
from soccero_agents.policies.searched import Search, SearchedPolicy
from soccero_agents.policies.self_play import Setup
from soccero_agents.policies.taught import TaughtPolicy

POLICIES: dict[str, type[Policy]] = {
    "planner": PlannerPolicy,
    "network": NetworkPolicy,
    "corrector": CorrectorPolicy,
    "scorer": ScorerPolicy,
    "mlp": MlpPolicy,
}


def policy_for(design: str, setup: Setup) -> Policy:
    if setup.teacher is None:
        return POLICIES[design](setup)
    return SearchedPolicy(setup) if isinstance(setup.teacher, Search) else TaughtPolicy(setup)
