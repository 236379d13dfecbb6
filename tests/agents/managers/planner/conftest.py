import pytest

from soccero_agents.managers.planner.features import describe_position
from soccero_agents.managers.planner.shortlist import workplace
from soccero_gym import load_manager
from soccero_gym.rules.compile import tables_of
from soccero_gym.states import stack


@pytest.fixture(scope="session")
def champion():
    return load_manager("champion", "extended")


def described(game, champion):
    """Interpreted, so that the desk can be read."""
    parts = tables_of(game.rules).base[0], champion.network.judges[0], workplace()[0][0]
    describe_position(stack([game])[0], *parts)
    return parts
