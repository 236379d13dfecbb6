"""A stored file that was edited by hand or cut short opens, or gets a message with the file and the field."""

import json
import random
import shutil
import tomllib
from collections.abc import Callable
from typing import NamedTuple

import pytest

from soccero_agents.arena import Results, tournament
from soccero_agents.training.checkpoints import load_checkpoint
from soccero_agents.training.folder import read_run
from soccero_gym import Game, InputError, load_manager
from soccero_gym.academy import Scenario
from soccero_gym.files import read_json, reading
from soccero_gym.replay import Replay
from tests.places import FIXTURES

EDITS, CUTS = 60, 12
GONE = object()
NONSENSE = [{"oops": 1}, [["oops"]], "oops"]  # wrong for its field, whatever the other fields say
VALUES = [*NONSENSE, GONE, GONE, None, True, -1, 0, 3, 0.5, 10**30, 1e300, float("nan"), "", "7", "\0", [], {}]


def open_game(path):
    data = read_json(path)
    with reading(path):
        return Game.from_state(data).legal_actions()


def open_results(path):
    results = Results.load(path)
    results.save(path.parent / "again")
    return str(results), results.ratings


class Format(NamedTuple):
    fixture: str
    open: Callable

    def contents(self):
        data = (FIXTURES / self.fixture).read_bytes()
        return json.dumps(json.loads(data)["game"]).encode() if self.open is open_game else data  # without its sequel


FORMATS = {
    "game": Format("game-v1.json", open_game),
    "replay": Format("replay-v1.json", Replay.load),
    "manager": Format("run-v1/best/manager.json", lambda path: load_manager(path.parent, "basic")),
    "run": Format("run-v1/run.json", lambda path: read_run(path.parent)),
    "checkpoint": Format("run-v1/checkpoint-000000000000256.safetensors", load_checkpoint),
    "scenario": Format("scenario-v1.toml", lambda path: Scenario.load(path).game(0)),
    "results": Format("tournament-v1/results.json", open_results),
    "evaluation": Format("evaluation-v2/results.json", open_results),
    "journal": Format(
        "tournament-v1/journal.jsonl",
        lambda path: tournament(["easy", "medium"], "five_a_side", 4, out=path.parent, workers=1),
    ),
}


def toml_value(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {toml_value(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(toml_value, value)) + "]"
    return json.dumps(value).replace("NaN", "nan").replace("null", '"none"')


def edit_tree(tree, value, rng):
    """Put the value at a random place, and give the keys that lead there."""
    keys = []
    while True:
        keys.append(key := rng.choice(list(tree) if isinstance(tree, dict) else range(len(tree))))
        if not (isinstance(tree[key], dict | list) and tree[key] and rng.random() < 0.85):
            break
        tree = tree[key]
    if value is GONE:
        del tree[key]
    else:
        tree[key] = value
    return keys


def edited(data, suffix, value, rng):
    """The file with one value changed, and the keys of that value if it has any."""
    if suffix == ".json":
        keys = edit_tree(tree := json.loads(data), value, rng)
        return json.dumps(tree).encode(), keys
    if suffix == ".toml":
        keys = edit_tree(tree := tomllib.loads(data.decode()), value, rng)
        return "\n".join(f"{key} = {toml_value(each)}" for key, each in tree.items()).encode(), keys
    if suffix == ".jsonl":
        lines = data.splitlines()
        row = rng.randrange(len(lines))
        lines[row], _ = edited(lines[row], ".json", value, rng)
        return b"\n".join([*lines, b""]), []
    place = rng.choice([rng.randrange(2000), rng.randrange(len(data))])  # the header is at the start
    return data[:place] + rng.choice([b"0", b"9", b'"', b"\0", b"\xff", b""]) + data[place + 1 :], []


@pytest.fixture
def complaint(tmp_path):
    """Opens a copy of a format's fixture that has these contents. Gives the message, or None if it opens."""

    def open_as(name, data):
        fixture = FIXTURES / FORMATS[name].fixture
        shutil.rmtree(tmp_path)
        tmp_path.mkdir()
        if fixture.parent != FIXTURES:
            shutil.copytree(fixture.parent, tmp_path, dirs_exist_ok=True)
        (tmp_path / fixture.name).write_bytes(data)
        try:
            FORMATS[name].open(tmp_path / fixture.name)
        except InputError as error:
            assert fixture.name in str(error)
            assert "\n" not in str(error)
            return str(error).replace(str(tmp_path / fixture.name), "")
        return None

    return open_as


@pytest.mark.parametrize("name", FORMATS)
def test_a_file_that_was_cut_short(name, complaint):
    data = FORMATS[name].contents()
    assert complaint(name, data) is None
    assert complaint(name, data[:30])
    for length in [0, *random.Random(name).sample(range(len(data) - 2), CUTS)]:
        assert complaint(name, data[:length]) or name in ("scenario", "journal")  # their first lines may be whole


@pytest.mark.parametrize("name", FORMATS)
def test_a_file_that_was_edited(name, complaint):
    fixture = FIXTURES / FORMATS[name].fixture
    rng = random.Random(name)
    for _ in range(EDITS // 4 if name == "journal" else EDITS):
        value = rng.choice(VALUES)
        data, keys = edited(FORMATS[name].contents(), fixture.suffix, value, rng)
        message = complaint(name, data)
        if message and keys and value in NONSENSE:
            field = [key for key in keys if isinstance(key, str)][-1]
            assert field.removesuffix("s") in message, (keys, value)
