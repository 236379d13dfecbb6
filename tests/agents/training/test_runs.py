import contextlib
import json
import random
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from soccero_agents.folders import claim_folder
from soccero_agents.training import checkpoints, learner
from soccero_agents.training import run as loop
from soccero_agents.training.checkpoints import checkpoints_in, load_checkpoint
from soccero_agents.training.folder import read_run
from soccero_agents.training.run import train
from soccero_gym import Games, InputError, Rules, load_manager
from tests.agents.networks import Plain
from tests.agents.tiny import ROLLOUT, TINY, TINY_DUEL, digests, trained
from tests.disks import files_limited_to, full_after
from tests.places import ROOT


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_same_seed_and_steps_give_the_same_manager(run, tmp_path):
    train(TINY, tmp_path / "same", steps=10 * ROLLOUT, seed=1)
    assert digests(tmp_path / "same") == digests(run)
    assert not np.array_equal(*(trained(TINY, 0, seed).average["logit.weight"] for seed in (1, 2)))


def test_a_resumed_run_is_the_same_as_an_unbroken_one(run, tmp_path):
    train(TINY, tmp_path, steps=5 * ROLLOUT, seed=1)
    assert train(None, tmp_path, steps=5 * ROLLOUT, resume=True).steps == 10 * ROLLOUT
    assert digests(tmp_path) == digests(run)


def test_a_damaged_checkpoint_falls_back_to_the_one_before(run, tmp_path, caplog):
    train(TINY, tmp_path, steps=5 * ROLLOUT, seed=1)
    train(None, tmp_path, steps=ROLLOUT, resume=True)
    newest = checkpoints_in(tmp_path)[0]
    newest.write_bytes(newest.read_bytes()[:-9] + b"different")
    train(None, tmp_path, steps=5 * ROLLOUT, resume=True)
    assert "damaged" in caplog.text
    assert digests(tmp_path) == digests(run)


def test_what_people_leave_in_a_run_folder_is_kept_and_changes_nothing(run, tmp_path, caplog):
    train(TINY, tmp_path, steps=2 * ROLLOUT, seed=1)
    old, weights = checkpoints_in(tmp_path)[0], next((tmp_path / "latest").glob("*.safetensors"))
    names = ["checkpoint-backup", f"{old.stem} (copy)", f"._{old.stem}", "checkpoint-9", "checkpoint-000000999999999"]
    strays = [shutil.copy(old, tmp_path / f"{name}.safetensors") for name in names]
    strays.append(shutil.copy(weights, weights.with_stem("weights-good")))
    (tmp_path / "checkpoint-000000888888888.safetensors").mkdir()
    train(None, tmp_path, steps=3 * ROLLOUT, resume=True)
    train(None, tmp_path, steps=5 * ROLLOUT, resume=True)
    assert digests(tmp_path) == digests(run)
    assert all(path.exists() for path in strays)
    assert "a renamed copy" in caplog.text


def test_another_run_s_checkpoint_is_passed_over(run, tmp_path, caplog):
    train(TINY.replace(entropy=0.5), tmp_path, steps=ROLLOUT, seed=1)
    shutil.copy(checkpoints_in(run)[0], tmp_path)
    assert train(None, tmp_path, steps=ROLLOUT, resume=True).steps == 2 * ROLLOUT
    assert "another run's" in caplog.text


def test_a_run_whose_sizes_were_edited_names_the_files(run, tmp_path):
    copy = shutil.copytree(run, tmp_path / "run")
    (copy / "run.json").write_text((copy / "run.json").read_text().replace('"width": 16', '"width": 32'))
    with pytest.raises(InputError, match=r"checkpoint-.* does not go with run\.json"):
        train(None, copy, steps=1, resume=True)


@pytest.fixture(scope="module")
def nearly_done(tmp_path_factory):
    folder = tmp_path_factory.mktemp("nearly") / "run"
    train(TINY, folder, steps=8 * ROLLOUT, seed=1)
    return folder


@pytest.mark.parametrize("disk", [*map(full_after, (0, 1, 2, 3, 5)), files_limited_to(60)])
def test_a_full_disk_at_any_stage_leaves_a_run_that_plays_and_goes_on(run, nearly_done, tmp_path, disk):
    shutil.copytree(nearly_done, tmp_path, dirs_exist_ok=True)
    with disk, pytest.raises(OSError, match=r"No space|too large"):
        train(None, tmp_path, steps=ROLLOUT, resume=True)
    assert load_manager(tmp_path, "extended").weights
    steps = load_checkpoint(checkpoints_in(tmp_path)[0])[0]["steps"]
    train(None, tmp_path, steps=10 * ROLLOUT - steps, resume=True)
    assert digests(tmp_path) == digests(run)


@pytest.mark.parametrize("files", range(2))
def test_a_run_that_met_a_full_disk_before_its_first_checkpoint_starts_again(tmp_path, files):
    with full_after(files), pytest.raises(OSError, match="No space"):
        train(TINY, tmp_path, steps=ROLLOUT, seed=1)
    assert train(TINY, tmp_path, steps=ROLLOUT, seed=1, resume=(tmp_path / "run.json").exists()).steps == ROLLOUT


def test_a_loss_that_is_not_finite_stops_the_run(tmp_path, monkeypatch):
    train(TINY, tmp_path, steps=ROLLOUT)
    before = digests(tmp_path), checkpoints_in(tmp_path)
    monkeypatch.setattr(learner.Objective, "standings", lambda self, states, tables: np.full(len(states), np.nan))
    with pytest.raises(InputError, match="stopped being finite"):
        train(None, tmp_path, steps=ROLLOUT, resume=True)
    assert (digests(tmp_path), checkpoints_in(tmp_path)) == before


def test_an_earlier_run_is_never_overwritten_or_changed(run):
    before = files(run)
    with pytest.raises(InputError, match="not empty"):
        train(TINY, run, steps=1)
    with pytest.raises(InputError, match=r"rules.air was True, now False; .*width was 16, now 32; seed was 1, now 2"):
        train(
            TINY.replace(width=32, rules=TINY.rules.replace(air=False, headers=False)),
            run,
            steps=1,
            seed=2,
            resume=True,
        )
    assert files(run) == before


def test_two_writers_cannot_share_a_folder(tmp_path):
    lock = claim_folder(tmp_path, False)
    with pytest.raises(InputError, match="another process"):
        train(TINY, tmp_path, steps=1)
    lock.release()


def test_the_disk_and_the_pool_stay_bounded(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    train(TINY, tmp_path, steps=7 * ROLLOUT)
    assert len(list(tmp_path.rglob("*.safetensors"))) == checkpoints.KEPT + 2
    assert len(load_checkpoint(checkpoints_in(tmp_path)[0])[0]["league"]["pool"]) == TINY.pool


def test_the_manual_explains_every_logged_metric_and_a_callback_gets_them(tmp_path):
    given = {}
    train(TINY, tmp_path, steps=5 * ROLLOUT, callback=lambda steps, metrics, manager: given.update(metrics))
    tags = EventAccumulator(str(tmp_path / "tensorboard")).Reload().Tags()["scalars"]
    assert {"strength/margin_over_random", "league/rating", "train/loss", "play/points"} <= set(tags) == set(given)
    assert [tag for tag in tags if f"`{tag}`" not in (ROOT / "docs" / "training.md").read_text()] == []


def test_a_run_starts_from_another_manager_under_other_rules(run, tmp_path):
    config = TINY.replace(rules=Rules.basic(turns_per_half=6), start_from=str(run), learning_rate=1e-9)
    train(config, tmp_path / "new", steps=1)
    weights = [load_manager(each, "basic").weights["judge.parts"] for each in (run, tmp_path / "new")]
    assert weights[0] == pytest.approx(weights[1], abs=1e-6)
    with pytest.raises(InputError, match="another policy, width or units"):
        train(config.replace(width=32), tmp_path / "wider", steps=1)
    assert not (tmp_path / "wider").exists()


@pytest.mark.parametrize("fixture", ["run-v1", "run-v1-planner", "run-v2-mlp", "run-v3"])
def test_a_stored_run_resumes(tmp_path, fixture):
    shutil.copytree(ROOT / "tests" / "fixtures" / fixture, tmp_path / "run")
    steps = load_checkpoint(checkpoints_in(tmp_path / "run")[0])[0]["steps"]
    assert train(None, tmp_path / "run", steps=1, resume=True, workers=1).steps > steps


@pytest.mark.parametrize("answer", [False, np.False_, KeyError])
def test_a_callback_stops_a_run_that_then_goes_on_as_if_unbroken(tmp_path, answer):
    settings = {"rules": {"base": "basic", "turns_per_half": 1}, "matches": 8, "rollout": 4, "policy": "mlp"}

    def callback(steps, metrics, manager):
        assert np.isfinite(metrics["train/loss"]) and len(manager.decide(Games.new(manager.rules, 3).states)) == 3
        if steps == 64 and answer is KeyError:
            raise KeyError
        return answer if steps == 64 else None

    with pytest.raises(KeyError) if answer is KeyError else contextlib.nullcontext():
        assert train(settings, tmp_path / "cut", steps=4 * 32, callback=callback).steps == 64
    assert train(settings, tmp_path / "cut", steps=64, resume=True).steps == 4 * 32
    train(settings, tmp_path / "whole", steps=4 * 32)
    assert digests(tmp_path / "cut") == digests(tmp_path / "whole")


@pytest.mark.parametrize("network", [None, Plain])
def test_the_caller_s_random_numbers_and_threads_are_left_alone(tmp_path, network):
    def seed():
        random.seed(1), np.random.seed(1), torch.manual_seed(1)

    def draw(*_):
        drawn.append((random.random(), np.random.random(), torch.rand(1).item(), torch.get_num_threads()))

    drawn = []
    seed()
    train(TINY_DUEL.replace(threads=2), tmp_path, steps=2 * ROLLOUT, network=network, callback=draw)
    draw()
    seed(), draw(), draw(), draw()
    assert drawn[:3] == drawn[3:]


def test_a_run_keeps_the_managers_that_it_needs_and_can_move(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(run, "rivál")
    rules = '[rules]\nbase = "extended"\nturns_per_half = 2'
    managers = 'guide = "rivál/latest"\nopponent = ["rivál+greedy", "champion+greedy"]'
    Path("duel.toml").write_text(f'policy = "corrector"\nmatches = 8\nrollout = 4\n{managers}\n{rules}', "utf-8")
    train("duel.toml", "whole", steps=64)
    train("duel.toml", "cut", steps=32)
    assert not any(tmp_path.name in path.read_text() for path in Path("cut").rglob("*.json"))
    assert read_run(Path("cut")).config.opponent[1][0].startswith("champion-v")
    shutil.rmtree("rivál")
    train(TINY, "rivál", steps=1)
    with pytest.raises(InputError, match=r"opponent.*guide was.*stands for a saved manager's weights"):
        train("duel.toml", "cut", steps=32, resume=True)
    Path("far").mkdir()
    moved = Path("cut").rename("far/away")
    train(None, moved, steps=32, resume=True)
    assert digests(moved) == digests(Path("whole"))


def test_a_stored_run_never_runs_an_opponent_s_code(tmp_path):
    train(TINY_DUEL.replace(opponent="tests.historian:Historian"), tmp_path, steps=1)
    with pytest.raises(InputError, match="no file can bring in"):
        train(None, tmp_path, steps=1, resume=True)
    stored = json.loads((tmp_path / "run.json").read_text())
    stored["config"]["opponent"] = "tests.historian:Historian"
    (tmp_path / "run.json").write_text(json.dumps(stored))
    with pytest.raises(InputError, match="would run code"):
        train(None, tmp_path, steps=1, resume=True)


@pytest.mark.skipif(torch.cuda.is_available(), reason="it needs a machine without a GPU")
def test_the_device_is_the_cpu_and_may_change(run, tmp_path):
    copy = shutil.copytree(run, tmp_path / "run")
    assert read_run(copy).config.device == "cpu"
    (copy / "run.json").write_text((copy / "run.json").read_text().replace('"cpu"', '"cuda"'))
    with pytest.raises(InputError, match=r"no GPU.*--device cpu"):
        train(None, copy, steps=1, resume=True)
    assert train(None, copy, steps=1, resume=True, device="cpu").steps == 11 * ROLLOUT
    assert train(TINY.replace(device="auto"), copy, steps=1, resume=True).steps == 12 * ROLLOUT


def test_files_that_are_held_open_or_are_the_user_s_do_not_end_a_run(run, tmp_path, monkeypatch, caplog):
    copy = shutil.copytree(run, tmp_path / "run")
    (copy / "curve.csv").write_text("my,own,table")
    train(None, copy, steps=1, resume=True)
    assert (copy / "curve.csv").read_text() == "my,own,table"

    def held_open(*arguments):
        raise PermissionError(13, "Access is denied")

    monkeypatch.setattr("soccero_agents.training.folder.write_output", held_open)
    assert train(None, copy, steps=1, resume=True).steps == 12 * ROLLOUT
    assert "Access is denied" in caplog.text


def test_a_released_run_takes_its_config_again_though_the_defaults_have_changed(tmp_path):
    folder = shutil.copytree(ROOT / "tests" / "fixtures" / "run-v1", tmp_path / "run")
    stored = read_run(folder).config
    assert train({"rules": stored.rules, "policy": stored.policy}, folder, steps=1, resume=True).steps > 256
    with pytest.raises(InputError, match="entropy was"):
        train({"rules": stored.rules, "policy": stored.policy, "entropy": 7}, folder, steps=1, resume=True)
