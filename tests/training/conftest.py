import pytest

from soccero_agents.planner.features import describe_position
from soccero_agents.planner.shortlist import workplace
from soccero_agents.training.config import Config
from soccero_agents.training.learner import Learner
from soccero_agents.training.run import train
from soccero_gym import Rules, load_manager
from soccero_gym.rules.compile import tables_of
from soccero_gym.states import stack

ROLLOUT = 256
TINY = Config(
    rules=Rules.extended(turns_per_half=3),
    **{"matches": 32, "rollout": 8, "width": 16, "units": 8, "device": "cpu"},
    **{"snapshot_steps": 2 * ROLLOUT, "pool": 2, "rating_games": 2, "league": 0.5, "check_steps": 2 * ROLLOUT},
)


def trained(config, rollouts, seed=0):
    learner = Learner(config, seed)
    learner.begin()
    for _ in range(rollouts):
        learner.advance()
    return learner


@pytest.fixture(scope="session")
def run(tmp_path_factory):
    """A finished run, not to be changed."""
    folder = tmp_path_factory.mktemp("training") / "run"
    train(TINY, folder, steps=10 * ROLLOUT, seed=1)
    return folder


@pytest.fixture(scope="session")
def champion():
    return load_manager("champion", "extended")


def described(game, champion):
    """Interpreted, so that the desk can be read."""
    parts = tables_of(game.rules).base[0], champion.network.judges[0], workplace()[0][0]
    describe_position(stack([game])[0], *parts)
    return parts
