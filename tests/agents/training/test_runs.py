import shutil

import numpy as np
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from soccero_agents.folders import claim_folder
from soccero_agents.training import checkpoints, learner, loop
from soccero_agents.training.checkpoints import checkpoints_in, load_checkpoint
from soccero_agents.training.curves import mean_curve
from soccero_agents.training.experiments import experiment
from soccero_agents.training.folder import Point
from soccero_agents.training.run import train
from soccero_gym import InputError, Rules, load_manager
from tests.agents.tiny import ROLLOUT, TINY, TINY_TOML, digests
from tests.disks import files_limited_to, full_after
from tests.places import ROOT


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_same_seed_and_steps_give_the_same_manager(run, tmp_path):
    train(TINY, tmp_path / "same", steps=10 * ROLLOUT, seed=1)
    train(TINY, tmp_path / "other", steps=10 * ROLLOUT, seed=2)
    assert digests(tmp_path / "same") == digests(run) != digests(tmp_path / "other")


def test_a_resumed_run_is_the_same_as_an_unbroken_one(run, tmp_path):
    train(TINY, tmp_path, steps=5 * ROLLOUT, seed=1)
    assert train(None, tmp_path, steps=5 * ROLLOUT, resume=True).steps == 10 * ROLLOUT
    assert digests(tmp_path) == digests(run)


def test_a_damaged_checkpoint_falls_back_to_the_one_before(run, tmp_path, capsys):
    train(TINY, tmp_path, steps=5 * ROLLOUT, seed=1)
    train(None, tmp_path, steps=ROLLOUT, resume=True)
    newest = checkpoints_in(tmp_path)[0]
    newest.write_bytes(newest.read_bytes()[:-9] + b"different")
    train(None, tmp_path, steps=5 * ROLLOUT, resume=True)
    assert "damaged" in capsys.readouterr().err
    assert digests(tmp_path) == digests(run)


def test_what_people_leave_in_a_run_folder_is_kept_and_changes_nothing(run, tmp_path, capsys):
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
    assert "a renamed copy" in capsys.readouterr().err


def test_another_run_s_checkpoint_is_passed_over(run, tmp_path, capsys):
    train(TINY.replace(entropy=0.5), tmp_path, steps=ROLLOUT, seed=1)
    shutil.copy(checkpoints_in(run)[0], tmp_path)
    assert train(None, tmp_path, steps=ROLLOUT, resume=True).steps == 2 * ROLLOUT
    assert "another run's" in capsys.readouterr().err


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


@pytest.mark.parametrize("disk", [*map(full_after, range(7)), files_limited_to(60)])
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
    train(TINY, tmp_path, steps=12 * ROLLOUT)
    assert len(list(tmp_path.rglob("*.safetensors"))) == checkpoints.KEPT + 2
    assert len(load_checkpoint(checkpoints_in(tmp_path)[0])[0]["league"]["pool"]) == TINY.pool


def test_the_manual_explains_every_logged_metric(run):
    tags = EventAccumulator(str(run / "tensorboard")).Reload().Tags()["scalars"]
    assert {"strength/margin_over_random", "league/rating", "train/loss", "play/points"} <= set(tags)
    assert [tag for tag in tags if f"`{tag}`" not in (ROOT / "docs" / "training.md").read_text()] == []


def test_a_run_starts_from_another_manager_under_other_rules(run, tmp_path):
    config = TINY.replace(rules=Rules.basic(turns_per_half=6), start_from=str(run), learning_rate=1e-9)
    train(config, tmp_path / "new", steps=1)
    weights = [load_manager(each, "basic").weights["judge.parts"] for each in (run, tmp_path / "new")]
    assert weights[0] == pytest.approx(weights[1], abs=1e-6)
    with pytest.raises(InputError, match="another policy, width or units"):
        train(config.replace(width=32), tmp_path / "wider", steps=1)
    assert not (tmp_path / "wider").exists()


@pytest.mark.parametrize("fixture", ["run-v1", "run-v1-planner"])
def test_a_run_in_format_1_resumes(tmp_path, fixture):
    shutil.copytree(ROOT / "tests" / "fixtures" / fixture, tmp_path / "run")
    steps = load_checkpoint(checkpoints_in(tmp_path / "run")[0])[0]["steps"]
    assert train(None, tmp_path / "run", steps=1, resume=True).steps > steps


def test_an_experiment_trains_each_seed_and_plots(tmp_path):
    (tmp_path / "tiny.toml").write_text(TINY_TOML)
    found = experiment([tmp_path / "tiny.toml"], [0, 1], tmp_path / "out", steps=ROLLOUT, workers=1)
    train(tmp_path / "tiny.toml", tmp_path / "alone", steps=ROLLOUT, seed=1)
    assert digests(found["tiny"][0]) != digests(found["tiny"][1]) == digests(tmp_path / "alone")
    assert (tmp_path / "out" / "curves.png").read_bytes().startswith(b"\x89PNG")


def test_curves_have_student_s_interval():
    steps, mean, half = mean_curve(
        [[Point(1, 0, value, 0), Point(2 + value, 0, 0, 0)] for value in (1, 2, 3)], "margin_over_random"
    )
    assert (steps.tolist(), mean.tolist(), half[0]) == ([1], [2], pytest.approx(4.303 / 3**0.5, abs=1e-3))
