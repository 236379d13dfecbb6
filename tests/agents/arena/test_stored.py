"""An event's folder bears hand edits, stray files and a full disk."""

import contextlib
import copy
import json
import random
import re
import shutil
import zlib

import pytest

from soccero_agents.arena import Results, match, tournament
from soccero_agents.arena.journal import NAME
from soccero_agents.cli.main import main
from soccero_gym import InputError, Rules
from tests.disks import files_limited_to, full_after
from tests.places import FIXTURES

TINY = Rules.basic(turns_per_half=1)
GONE = object()
WRONG = [GONE, None, "x", "\udc80", -1, 0, 10**30, 1e300, float("nan"), True, [], {}, [[]]]


def edited(data, rng):
    """A copy with one field changed or removed, and the keys that lead to it."""
    data = holder = copy.deepcopy(data)
    keys = []
    while True:
        keys.append(rng.choice(list(holder)) if isinstance(holder, dict) else rng.randrange(len(holder)))
        inner = holder[keys[-1]]
        if not (isinstance(inner, dict | list) and inner and rng.random() < 0.85):
            break
        holder = inner
    holder[keys[-1]] = rng.choice(WRONG)
    if holder[keys[-1]] is GONE:
        del holder[keys[-1]]
    return data, keys


def journal_line(data):
    text = json.dumps(data, separators=(",", ":"))
    return f'{{"crc32":{zlib.crc32(text.encode())},"data":{text}}}\n'


def resume(folder, **options):
    return tournament(["easy", "medium"], "five_a_side", 4, out=folder, **options)


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(FIXTURES / "tournament-v1", tmp_path / "event")


@pytest.mark.parametrize("fixture", ["tournament-v1", "evaluation-v3"])
def test_edited_results_are_refused_by_field_or_work_in_full(tmp_path, fixture):
    original = json.loads((FIXTURES / fixture / "results.json").read_text())
    rng = random.Random(0)
    refused = 0
    for _ in range(80):
        data, keys = edited(original, rng)
        (tmp_path / "results.json").write_text(json.dumps(data))
        try:
            results = Results.load(tmp_path)
        except InputError as error:
            place, _, cause = str(error).partition(": ")
            assert place == str(tmp_path / "results.json")
            assert any(str(key) in cause for key in keys), (keys, cause)
            refused += 1
        else:
            str(results)
            results.save(tmp_path / "again")
    assert 40 < refused < 80


@pytest.mark.parametrize("text", ["", "{", "[]", '{"format": "soccero-results", "version": 3}'])
def test_results_that_are_cut_short_or_foreign_are_refused(tmp_path, text):
    (tmp_path / "results.json").write_text(text)
    with pytest.raises(InputError, match=r"results\.json"):
        Results.load(tmp_path)


def test_an_edited_block_is_named_and_played_again(folder, caplog):
    header, line = (folder / NAME).read_text().splitlines(keepends=True)
    expected = resume(folder).data
    rng = random.Random(0)
    for _ in range(6):
        data, keys = edited(json.loads(line)["data"], rng)
        (folder / NAME).write_text(header + json.dumps(json.loads(line) | {"data": data}))
        assert resume(folder).data == expected
        said = caplog.text
        caplog.clear()
        assert data == json.loads(line)["data"] or re.search(f"{NAME}: line 2 is left out: .*({keys[0]}|crc32)", said)


@pytest.mark.parametrize(
    ("change", "words"),
    [({"block": [0, 7, 0, 4]}, "block"), ({"results": [1]}, "results has 1"), ({"forfeited": [4]}, "forfeited")],
)
def test_a_block_that_does_not_fit_is_left_out_whatever_its_checksum(folder, caplog, change, words):
    header, line = (folder / NAME).read_text().splitlines(keepends=True)
    (folder / NAME).write_text(header + journal_line(json.loads(line)["data"] | change))
    assert resume(folder)["games"] == 4
    assert f"line 2 is left out: {words}" in caplog.text


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (lambda text: "", "line 1: cut short"),
        (lambda text: text[:100], "line 1: cut short"),
        (lambda text: text.replace('"seed":0', '"seed":5'), "seed was 5, now 0"),
        (lambda text: text.replace('"version":1', '"version":9', 1), "version 9"),
        (lambda text: text.replace('"plan"', '"plot"'), "plan: missing"),
        (lambda text: text.replace('"crc32":', '"crc32":1', 1), "line 1: crc32"),
    ],
)
def test_an_edited_plan_is_refused_with_the_file_and_the_field(folder, edit, words):
    (folder / NAME).write_text(edit((folder / NAME).read_text()))
    with pytest.raises(InputError, match=f"{NAME}: .*{words}.*another --out"):
        resume(folder)


def test_a_folder_bears_an_editor_s_line_ends_and_stray_files(folder, capsys):
    (folder / NAME).write_bytes(b"\xef\xbb\xbf" + (folder / NAME).read_bytes().replace(b"\n", b"\r\n\r\n"))
    for name in (".DS_Store", "notes.txt", "journal (copy).jsonl", "results.json.bak", ".ipynb_checkpoints/x.json"):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text("mine")
    seen = []
    resume(folder, progress=lambda *counts: seen.append(counts))
    assert (seen, capsys.readouterr().err, (folder / "notes.txt").read_text()) == ([(4, 4)], "", "mine")
    assert Results.load(folder)["games"] == 4


def files_in(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("[!.]*") if path.is_file()}


def test_a_disk_that_fills_at_any_stage_loses_nothing(tmp_path):
    def play(name):
        return match("easy", "random", TINY, 2, out=tmp_path / name, replays=True)

    play("whole")
    expected = files_in(tmp_path / "whole")
    disks = [*map(full_after, range(8)), *map(files_limited_to, (0, 3000, 6000))]
    for number, disk in enumerate(disks):
        with pytest.raises(OSError, match=str(tmp_path / str(number))), disk:
            play(str(number))
        play(str(number))
        found = files_in(tmp_path / str(number))
        assert found | {NAME: b""} == expected | {NAME: b""}
    with contextlib.suppress(OSError), full_after(0):
        play("whole")
    assert files_in(tmp_path / "whole") == expected


@pytest.mark.parametrize("command", ["match easy random", "tournament easy random medium", "evaluate easy"])
def test_a_command_says_that_the_disk_is_full_and_how_to_go_on(tmp_path, capsys, command):
    (tmp_path / "tiny.toml").write_text('base = "basic"\nturns_per_half = 1')
    words = [*command.split(), "--rules", str(tmp_path / "tiny.toml"), "--games", "2", "--out", str(tmp_path / "out")]
    with full_after(1):
        assert main(words) == 1
    assert re.fullmatch(f"soccero: .*{NAME}: No space left.*repeat the command\n", capsys.readouterr().err)
    assert main(words) == 0


def test_a_journal_of_version_2_goes_on(tmp_path):
    shutil.copytree(FIXTURES / "interrupted-v2", tmp_path, dirs_exist_ok=True)
    managers = {"mine": "easy", "rival": "medium"}
    seen = []
    options = {"workers": 1, "unchanged": True}  # it has only the names that they were given
    resumed = tournament(managers, TINY, 102, out=tmp_path, progress=lambda *counts: seen.append(counts), **options)
    assert (seen, resumed.data) == ([(100, 102), (102, 102)], tournament(managers, TINY, 102, workers=1).data)
