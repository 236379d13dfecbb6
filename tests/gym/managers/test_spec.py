import pickle
import shutil
from importlib.metadata import EntryPoint

import numpy as np
import pytest

from soccero_gym import InputError, load_manager
from soccero_gym.managers import ManagerSpec, manager_from, spec
from tests.pitch import BASIC, EXTENDED


class Lowest:
    def __init__(self, rules):
        self.rules = rules

    def act(self, observations, masks, rng):
        return masks.argmax(axis=1)


def test_random_is_uniform_over_the_legal_actions():
    masks = np.zeros((3000, 521), bool)
    masks[:, [0, 7, 520]] = True
    actions, counts = np.unique(
        load_manager("random", BASIC).act(None, masks, np.random.default_rng(0)), return_counts=True
    )
    assert (actions.tolist(), counts.min() > 900) == ([0, 7, 520], True)


def test_a_bare_name_is_the_newest_frozen_one_and_wins_over_a_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "hard").mkdir()
    assert load_manager("hard", "basic").name == load_manager("hard-v0", BASIC).name == "hard-v0"


def test_another_package_adds_a_name(monkeypatch):
    point = EntryPoint("lowest", f"{__name__}:Lowest", "soccero.managers")
    monkeypatch.setattr(spec, "_named", lambda: {"lowest": point})
    assert load_manager("lowest", EXTENDED).rules == EXTENDED


@pytest.mark.parametrize(
    ("name", "words"),
    [("hrad", "did you mean 'hard'"), ("easy+greedy", "not a trained"), ("x" * 5000, "unknown")],
    ids=range(3),
)
def test_an_unknown_name_is_refused(name, words):
    with pytest.raises(InputError, match=words):
        load_manager(name, BASIC)


def test_a_manager_for_other_rules_is_refused():
    with pytest.raises(InputError, match="loaded for the rules basic"):
        manager_from(load_manager("hard", BASIC), EXTENDED)


@pytest.fixture
def saved(tmp_path):
    return shutil.copytree(load_manager("champion-v0", BASIC).files[0].parent, tmp_path / "runs" / "mine")


@pytest.mark.parametrize(
    ("text", "form", "name", "variant"),
    [
        ("random", "built-in", "random-v0", None),
        ("champion-v0+greedy", "built-in", "champion-v0+greedy", "greedy"),
        (f"{__name__}:Lowest", "import", f"{__name__}:Lowest", None),
        ("program=bot --level a+search", "program", "program=bot --level a+search", None),
        ("chat=llama3:8b", "chat", "chat=llama3:8b", None),
    ],
)
def test_text_says_its_form(text, form, name, variant):
    named = ManagerSpec.of(text, BASIC)
    assert (named.form, named.name, named.variant, named.runs_code) == (form, name, variant, form != "built-in")
    assert (named.fingerprint is None) == named.runs_code
    if named.runs_code:
        with pytest.raises(InputError, match="would run code"):
            ManagerSpec.of(text, BASIC, code=False)


def test_a_saved_manager_is_named_from_a_folder_and_travels_without_its_files(saved, tmp_path):
    named = ManagerSpec.of("mine+greedy", BASIC, folder=saved.parent, code=False)
    assert named.text(tmp_path / "runs" / "other") == "../mine+greedy"
    assert named.fingerprint not in (None, ManagerSpec.of(saved, BASIC).fingerprint)
    assert {file.parent for file in named.files} == {saved}
    sent = pickle.dumps(named.packed())
    shutil.rmtree(saved)
    assert pickle.loads(sent).load().name == "mine+greedy"


def test_a_bare_name_that_is_also_a_saved_manager_is_refused(saved, monkeypatch):
    monkeypatch.chdir(saved.rename(saved.with_name("novice")).parent)
    with pytest.raises(InputError, match=r"\./novice for the folder, or novice-v0"):
        load_manager("novice", BASIC)
    assert ManagerSpec.of("./novice", BASIC).text() == "./novice"
    assert load_manager("novice-v0", BASIC).name == "novice-v0"


def test_a_new_form_is_one_row(tmp_path, monkeypatch):
    monkeypatch.setitem(spec.FORMS, "pickle", spec.Form(f"{__name__}:unpickled", is_prefixed=True, is_file=True))
    (tmp_path / "mine.pkl").write_bytes(pickle.dumps(load_manager("easy", BASIC)))
    with pytest.raises(InputError, match="runs any code"):
        ManagerSpec.of("pickle=mine.pkl", BASIC, folder=tmp_path)
    named = ManagerSpec.of("pickle=mine.pkl", BASIC, folder=tmp_path, trust_zip=True)
    assert (named.text(tmp_path), named.files, len(named.fingerprint)) == (
        "pickle=mine.pkl",
        (tmp_path / "mine.pkl",),
        64,
    )
    assert named.load().rules == BASIC


def unpickled(path, rules):
    return pickle.loads(path.read_bytes())
