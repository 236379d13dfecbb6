import pytest

from soccero_gym import load_manager


@pytest.fixture(scope="session")
def champion():
    return load_manager("champion-v0", "extended")
