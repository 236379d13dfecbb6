"""A position's description, worked out interpreted so that it can be read."""

from soccero_agents.managers.planner.features.description import DESCRIPTION, describe
from soccero_agents.managers.planner.features.perspective import geometry_of
from soccero_agents.managers.shared import blank
from soccero_gym.states import stack
from soccero_gym.toolkit import tables_of


def described(game):
    tables, description = tables_of(game.rules), blank(DESCRIPTION)[0]
    describe(stack([game])[0], tables, geometry_of(game.rules.board)[0], description)
    return tables, description
