"""The one table of trained designs. A new design is a `Network` and its `Settings`, a `Recipe`, and a row here."""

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
    recipe: str  # how it is trained: a `Recipe` in `soccero_agents.policies`, by name because it needs torch
    preset: str  # the shipped config that suits it


DESIGNS = {
    "planner": Design(PlannerNetwork, PlannerSettings, "planner.policy:PlannerRecipe", preset="basic"),
    "scorer": Design(ScorerNetwork, ScorerSettings, "scorer:ScorerRecipe", preset="scorer"),
    "corrector": Design(CorrectorNetwork, CorrectorSettings, "corrector:CorrectorRecipe", preset="corrector"),
    "mlp": Design(MlpNetwork, MlpSettings, "mlp:MlpRecipe", preset="basic_mlp"),
    "network": Design(ExportedNetwork, OwnSettings, "own.recipe:OwnRecipe", preset="basic"),
}
DEFAULT_DESIGN = "planner"
OWN_DESIGN = "network"  # the one that a user's own network is trained and saved as

DesignName = Annotated[str, AfterValidator(lambda name: one_of("design", name, DESIGNS))]
