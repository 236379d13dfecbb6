import pytest

from soccero_agents.benchmark import held_out
from soccero_gym import variants


@pytest.fixture
def few_variants(monkeypatch):
    """Three of the held-out variants, in short matches."""
    short = tuple(each.replace(turns_per_half=4) for each in variants.held_out()[:3])
    monkeypatch.setattr(held_out, "held_out", lambda: short)
    return short
