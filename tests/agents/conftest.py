import pytest

from tests.agents.tiny import ROLLOUT, TINY


@pytest.fixture(scope="session")
def run(tmp_path_factory):
    """A finished run, not to be changed."""
    from soccero_agents.training.run import train  # only the tests that ask for a run need torch

    folder = tmp_path_factory.mktemp("training") / "run"
    train(TINY, folder, steps=10 * ROLLOUT, seed=1)
    return folder
