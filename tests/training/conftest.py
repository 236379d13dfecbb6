import pytest

from soccero_agents.training.config import Config
from soccero_agents.training.learner import Learner
from soccero_agents.training.run import train
from soccero_gym import Rules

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
