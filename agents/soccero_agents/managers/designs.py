"""The one table of trained designs. A new design is a `Network` and its `Settings`, a row here, and a `Policy`."""

from typing import Annotated, NamedTuple

from pydantic import AfterValidator

from soccero_agents.managers.corrector import CorrectorNetwork, CorrectorSettings
from soccero_agents.managers.graphs import ExportedNetwork, OwnSettings
from soccero_agents.managers.mlp import MlpNetwork, MlpSettings
from soccero_agents.managers.networks import Network, Settings
from soccero_agents.managers.planner import PlannerNetwork, PlannerSettings
from soccero_agents.managers.scorer import ScorerNetwork, ScorerSettings
from soccero_gym.errors import one_of


class Design(NamedTuple):
    network: type[Network]  # how it plays
    settings: type[Settings]


DESIGNS = {
    "planner": Design(PlannerNetwork, PlannerSettings),
    "scorer": Design(ScorerNetwork, ScorerSettings),
    "corrector": Design(CorrectorNetwork, CorrectorSettings),
    "mlp": Design(MlpNetwork, MlpSettings),
    "network": Design(ExportedNetwork, OwnSettings),
}
DEFAULT_DESIGN = "planner"
OWN_DESIGN = "network"  # the one that a user's own network is trained and saved as

DesignName = Annotated[str, AfterValidator(lambda name: one_of("design", name, DESIGNS))]
