import numpy as np
import pytest

pytest.importorskip("minari")

import minari

from soccero_agents.cli.main import main
from soccero_agents.folders import claim_folder
from soccero_agents.offline import dataset as recording
from soccero_gym import Rules
from tests.disks import files_limited_to, full_after
from tests.historian import Historian

SMALL = ["--rules", "five_a_side", "--games", "3"]


@pytest.fixture(autouse=True)
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path / "datasets"))
    return tmp_path / "datasets"


def contents(root):
    return {path: path.is_file() and path.read_bytes() for path in root.rglob("*")}


@pytest.mark.parametrize("words", [["random"], ["medium", "--observation", "grid", "--reward", "shaped"]])
def test_every_episode_replays_in_the_recovered_environment(words, monkeypatch, capsys):
    monkeypatch.setattr(recording, "_AT_ONCE", 2)
    assert main(["dataset", "easy", *words, *SMALL, "--seed", "7", "--id", "soccero/test-v0"]) == 0
    assert "soccero/test-v0: 3 matches" in capsys.readouterr().out
    dataset = minari.load_dataset("soccero/test-v0")
    env = dataset.recover_environment(illegal_action="raise")
    assert (env.observation_space, env.action_space) == (dataset.observation_space, dataset.action_space)
    assert [each["seed"] for each in dataset.storage.get_episode_metadata(range(3))] == [7, 8, 9]
    for episode in dataset:
        first, info = env.reset(seed=7 + int(episode.id))
        observations, rewards, terminations, truncations, infos = zip(*map(env.step, episode.actions), strict=True)
        assert np.array_equal(episode.observations, [first, *observations])
        assert np.array_equal(episode.rewards, rewards)
        assert np.array_equal([episode.terminations, episode.truncations], [terminations, truncations])
        for key in ("action_mask", "score", "outcome"):
            assert np.array_equal(episode.infos[key], [each[key] for each in (info, *infos)])


def test_it_is_listed_with_its_rules_and_frozen_names(tmp_path, monkeypatch):
    (tmp_path / "short.toml").write_text('base = "extended"\nturns_per_half = 3\n')
    monkeypatch.chdir(tmp_path)
    assert main(["dataset", "easy", "medium", "--rules", "short.toml", "--games", "2", "--id", "short-v1"]) == 0
    monkeypatch.chdir(tmp_path.parent)
    about = minari.list_local_datasets()["short-v1"]["soccero"]
    assert (about["manager"], about["opponent"]) == ("easy-v0", "medium-v0")
    recovered = minari.load_dataset("short-v1").recover_environment().unwrapped.rules
    assert Rules.from_data(about["rules"]) == recovered == Rules.extended(turns_per_half=3)


def test_a_users_own_manager_is_recorded(tmp_path, monkeypatch):
    (tmp_path / "lowest_first.py").write_text("def choose(observation, mask):\n    return mask.argmax()\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert main(["dataset", "lowest_first:choose", "random", *SMALL, "--id", "own-v0"]) == 0
    episode = minari.load_dataset("own-v0")[2]
    assert np.array_equal(episode.actions, episode.infos["action_mask"][:-1].argmax(axis=1))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--id", "soccero/kept-v0"], "never overwritten"),
        (["--id", "soccero/kept-v0/inner-v0"], "cannot hold"),
        (["--id", "soccero/new"], "with its version"),
        (["--id", "../new-v0"], "not a Minari id"),
        (["--id", "data/new-v0"], "not a Minari id"),
        (["--id", "new-v0", "--games", "1000001"], "games must be a whole number from 1 to 1,000,000"),
        (["--id", "new-v0", "--rules", "nothing"], "unknown rules"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(root, capsys, words, message):
    assert main(["dataset", "random", "random", *SMALL, "--id", "soccero/kept-v0"]) == 0
    before = contents(root)
    assert main(["dataset", "random", "random", *SMALL, *words]) == 2
    assert message in capsys.readouterr().err
    assert contents(root) == before


def test_an_interrupted_recording_leaves_nothing(root):
    def interrupt(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        recording.record_dataset("soccero/cut-v0", "random", "random", "five_a_side", 2, progress=interrupt)
    assert contents(root) == {}


@pytest.mark.parametrize("size", [0, 20_000, 900_000])
def test_a_full_disk_is_a_plain_error_that_loses_nothing(root, capsys, monkeypatch, size):
    monkeypatch.setattr(recording, "_AT_ONCE", 2)
    command = ["dataset", "random", "random", "--games", "3", "--id"]
    assert main([*command, "soccero/kept-v0"]) == 0
    before = contents(root)
    with files_limited_to(size):
        status = main([*command, "soccero/new-v0"])
    assert (status, contents(root)) == (1, before)
    assert capsys.readouterr().err.endswith(f"soccero: {root / 'soccero' / 'new-v0'}: File too large\n")
    assert main([*command, "soccero/new-v0"]) == 0


def test_a_disk_that_fills_at_the_last_leaves_no_damaged_namespace(root):
    command = ["dataset", "random", "random", *SMALL, "--id", "club/first/new-v0"]
    with full_after(1):
        assert main(command) == 1
    assert main(command) == 0
    assert [minari.namespace.get_namespace_metadata(name) for name in ("club", "club/first")] == [{}, {}]


def test_minaris_folder_may_be_a_relative_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MINARI_DATASETS_PATH", "data")
    assert main(["dataset", "random", "random", *SMALL, "--id", "soccero/near-v0"]) == 0
    assert minari.load_dataset("soccero/near-v0").total_episodes == 3


def test_a_manager_that_remembers_is_recorded_and_a_killed_recorder_s_draft_is_swept(root, monkeypatch):
    monkeypatch.setattr(recording, "_AT_ONCE", 2)
    for name in ("dead", "alive"):
        (root / f".recording-{name}" / "draft").mkdir(parents=True)
    lock, historian = claim_folder(root / ".recording-alive", resuming=True), Historian()
    recorded = recording.record_dataset("own-v0", historian, Historian(), Rules.basic(turns_per_half=3), 3)
    lock.release()
    assert historian.longest == max(len(episode.actions) for episode in recorded)
    assert sorted(path.name for path in root.iterdir()) == [".recording-alive", "own-v0"]
