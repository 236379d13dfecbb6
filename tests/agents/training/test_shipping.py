"""A run that is trained on a machine which has none of this one's files."""

import json
import shutil

import pytest

from soccero_agents.training.experiments import Run, _train_elsewhere, experiment
from soccero_agents.training.run import train
from soccero_agents.training.shipping import Shipment, bring_back
from soccero_gym import InputError
from tests.agents.tiny import ROLLOUT, TINY, digests
from tests.disks import full_after


def elsewhere(config, folder, hidden):
    """The files that were sent, and those that come back, while the folder `hidden` is out of reach."""
    shipment = Shipment.of(config, folder)
    hidden.rename(hidden.with_name("out of reach"))
    returned = _train_elsewhere({"steps": ROLLOUT}, (Run(config, 1, folder), shipment))
    hidden.with_name("out of reach").rename(hidden)
    return shipment.run, returned


def test_the_managers_that_a_config_names_travel_and_a_full_disk_loses_nothing(run, tmp_path):
    rival = shutil.copytree(run, tmp_path / "rivál")
    config = TINY.replace(start_from=str(rival), opponent=f"{rival / 'latest'}+greedy")
    there = tmp_path / "there"
    first = elsewhere(config, there, rival)
    bring_back(there, *first)
    (there / "notes.txt").write_text("mine")
    shutil.copytree(there, tmp_path / "before")
    second = elsewhere(config, there, rival)
    assert "notes.txt" not in second[0]
    bring_back(there, *second)

    for resume in (False, True):
        train(config, tmp_path / "here", steps=ROLLOUT, seed=1, resume=resume)
    assert digests(there) == digests(tmp_path / "here")
    assert (there / "notes.txt").exists()
    assert len(list((there / "latest").glob("weights-*"))) == 1
    assert json.loads((there / "run.json").read_text())["config"] == config.to_data()
    assert json.loads((there / "best" / "manager.json").read_text())["training"]["config"]["start_from"] == str(rival)

    for files in range(4):
        for name, (sent, returned) in {"new": first, "old": second}.items():
            folder = tmp_path / f"{name}-{files}"
            if sent:
                shutil.copytree(tmp_path / "before", folder)
            with pytest.raises(OSError, match="No space left"), full_after(files):
                bring_back(folder, sent, returned)
            reached = train(config, folder, steps=1, seed=1, resume=(folder / "run.json").exists()).steps
            assert reached >= (2 if sent else 1) * ROLLOUT


@pytest.mark.parametrize(
    ("configs", "seeds", "words"),
    [
        ("basic", [0], "configs must be a list"),
        (["basic"], 3, "seeds must be a list"),
        ([TINY], [0], "a preset or a file"),
        (iter(["basic"]), iter([1, 1]), "each seed may be given once"),
    ],
)
def test_an_experiment_s_lists_are_checked_before_anything_is_written(tmp_path, configs, seeds, words):
    with pytest.raises(InputError, match=words):
        experiment(configs, seeds, tmp_path / "out", steps=1)
    assert not (tmp_path / "out").exists()
