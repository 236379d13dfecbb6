import importlib
import sys

import pytest


@pytest.mark.parametrize(
    ("module", "library", "extra"),
    [
        ("soccero_gym.pettingzoo", "pettingzoo", "pettingzoo"),
        ("soccero_gym.openspiel", "pyspiel", "openspiel"),
        ("soccero_agents.offline.dataset", "minari", "offline"),
        ("soccero_agents.academy.training", "sb3_contrib", "train"),
    ],
)
def test_without_its_library_an_import_says_what_to_install(monkeypatch, module, library, extra):
    monkeypatch.setitem(sys.modules, library, None)
    monkeypatch.delitem(sys.modules, module, raising=False)
    with pytest.raises(ImportError, match=rf'{library} is not installed.*pip install ".\[{extra}\]"'):
        importlib.import_module(module)
