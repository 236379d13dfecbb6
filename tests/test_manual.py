"""The manual works as written: its Python, its commands and its notebook run, and its links lead somewhere.

Budgets are cut: training takes one rollout, and a command plays a few games with halves of two turns.
"""

import importlib
import json
import re
import shlex
import shutil
import tomllib
from pathlib import Path

import pytest
from gymnasium.spaces import Discrete

from soccero_agents.arena import Results
from soccero_agents.cli.main import COMMANDS, Parser, main
from soccero_gym import Rules, load_manager
from soccero_gym.rules import settings
from tests.places import ROOT

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]
EXTRAS = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]

# These are checked against the real options, and not run: they need a server, a browser, a cluster or what an example
# has trained, or they have no tiny form. Each has tests of its own.
NOT_RUN = re.compile(
    r"--ray |chat=|examples\.\w+:|--held-out|--measure|--scale |^soccero (play|bench|soundness(?! --rules))"
)
TINY_OPTIONS = {"--games": "2", "--steps": "1", "--episodes": "4", "--workers": "1"}
TINY_ARGUMENTS = {
    r"\.learn\([\d_]+\)": ".learn(1)",
    r"\bn_envs=\d{3,}": "n_envs=32",
    r"\bgames=[\d_]{2,}": "games=2, isolate=False",
}
READERS_NETWORKS = """
from soccero_agents.policies import SquareNet
class Deep(SquareNet): pass
class Wide(SquareNet): pass
"""
READERS_MANAGER = re.compile(r"mine|(runs|study|downloaded)/[\w-]+")


def blocks(page, languages):
    found = re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)
    return [block for language, block in found if language in languages.split()]


def command_lines(page):
    lines = [line for block in blocks(page, "sh") for line in re.split(r"\n|&&", block.replace("\\\n", " "))]
    return [words for line in lines if (words := shlex.split(line.replace("scripts/soccero", "soccero"), True))]


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pytest.fixture
def folder(page, tmp_path, monkeypatch):
    """An empty folder to work in. A block whose first line is a comment with a file's name is written to that file."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    for block in blocks(page, "toml python"):
        if named := re.match(r"# (\w+\.(?:toml|py))\n", block):
            Path(named[1]).write_text(block)
    return tmp_path


def cut_short(code):
    for budget, tiny in TINY_ARGUMENTS.items():
        code = re.sub(budget, tiny, code)
    return code


@each(PAGES)
def test_links_lead_to_files_and_headings(page):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", page.read_text(encoding="utf-8")):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings], link


def test_the_lists_of_pages_commands_and_formats_are_whole():
    def first_column(name):
        return re.findall(r"^\| `([\w-]+)`", (DOCS / name).read_text(encoding="utf-8"), re.MULTILINE)

    listed = re.findall(r"^- \[.+?\]\((\S+\.md)\)", (DOCS / "index.md").read_text(encoding="utf-8"), re.MULTILINE)
    assert sorted([*listed, "index.md"]) == [page.name for page in PAGES[1:]]
    assert first_column("commands.md") == list(COMMANDS)

    source = "".join(file.read_text() for top in ("soccero_gym", "agents") for file in (ROOT / top).rglob("*.py"))
    formats = (DOCS / "formats.md").read_text(encoding="utf-8")
    declared = re.findall(r'FORMAT, \w*VERSION[\w, ]* = "(soccero-[\w-]+)", (\d+)', source)
    assert len(declared) > 10
    assert [name for name, version in declared if f"`{name}` | {version} |" not in formats] == []


@each([page for page in PAGES if blocks(page, "python") and page.name != "tutorial.md"])
def test_python_runs(page, folder):
    """Where a page says what its code gives, it does so with an `assert`."""
    namespace = {"__name__": "snippet"}
    for block in blocks(page, "python"):
        exec(compile(cut_short(block), page.name, "exec"), namespace)


def test_the_notebook_is_the_tutorial_and_shows_a_match(tmp_path):
    from nbclient import NotebookClient

    from scripts.write_notebook import notebook_of

    notebook = notebook_of(DOCS / "tutorial.md")
    stored = json.loads((DOCS / "tutorial.ipynb").read_bytes())
    assert ["".join(cell["source"]) for cell in stored["cells"]] == [cell.source for cell in notebook.cells], (
        "run scripts/write_notebook.py"
    )
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    for cell in cells:
        cell.source = cut_short(cell.source)
    NotebookClient(notebook, timeout=500, resources={"metadata": {"path": str(tmp_path)}}).execute()

    outputs = [output for cell in cells for output in cell.outputs]
    printed = "".join(output.get("text", "") for output in outputs)
    viewer, report = (output.data["text/html"] for output in outputs if "text/html" in output.get("data", ()))
    assert "basic-v0" in printed
    assert re.search(r"Move \d+ cost \d+% of a win.\nPlayed: \w.*\nBetter: \w", printed)
    assert viewer.startswith("<iframe") and "hard-v0" in viewer
    assert report.startswith("<iframe") and "champion-v0" in report


@pytest.fixture(scope="module")
def readers_method(tmp_path_factory):
    """Three seeds of an untrained network, which stand for the managers that a page takes the reader to have."""
    import torch

    from soccero_agents.policies import SquareNet, save_manager
    from soccero_gym.observations import observation_space

    method, board = tmp_path_factory.mktemp("method"), Rules.basic().board
    with torch.random.fork_rng():
        for seed in range(3):
            torch.manual_seed(seed)
            network = SquareNet(observation_space(board, "squares"), Discrete(board.actions))
            save_manager(network, method / f"seed-{seed}", rules=Rules.basic(turns_per_half=2))
    return method


def shorten(patch):
    """The shipped rule sets get two turns a half, and training small batches."""
    from soccero_agents.training import Config

    load, config_of = Rules.load, Config.of

    def shortened(source, within=None):
        return load(source, within) if isinstance(source, Rules) else load(source, within).replace(turns_per_half=2)

    def smaller(source, defaults=None, **changes):
        tiny = {} if isinstance(source, Config) else {"matches": 8, "rollout": 2}
        return config_of(source, defaults, **tiny | changes)

    patch.setattr(settings, "_base", {name: shortened(name) for name in ("basic", "extended")}.get)
    patch.setattr(Rules, "load", shortened)
    patch.setattr(Config, "of", smaller)


def parsed(words):
    """The arguments, which the real parser must accept as they are, and the words with tiny budgets."""
    parser = Parser(allow_abbrev=False)
    importlib.import_module(f"soccero_agents.cli.{words[0]}").add_arguments(parser)
    arguments = parser.parse_args(words[1:])
    tiny = {option: value for option, value in TINY_OPTIONS.items() if option[2:] in arguments}
    if "--budget" in words:
        tiny = {"--budget": "2"}
    if getattr(arguments, "method", None) == "search":
        del tiny["--steps"]
    if words[0] == "academy":
        tiny |= {"--scenarios": arguments.scenarios[0]} | ({"--train": "1"} if arguments.train else {})
    words = [word for word, before in zip(words, ["", *words], strict=False) if "--minutes" not in (word, before)]
    words += [word for pair in tiny.items() for word in pair] + ["--seeds", "0", "1"] * (words[0] == "experiment")
    return parser.parse_args(words[1:]), words


def provide(words, arguments, readers_method):
    """Make the files that a command reads, where nothing earlier on its page has."""
    for word in words:
        if word == str(getattr(arguments, "out", None)) or Path(word).exists():
            continue
        if word == "mine.toml":
            Path(word).write_text('base = "five_a_side"\ncarry_turns = 2')
        elif word.startswith(("study/", "downloaded/")):
            shutil.copytree(readers_method, word)
        elif READERS_MANAGER.fullmatch(word):
            shutil.copytree(readers_method / (Path(word).name if "seed-" in word else "seed-0"), word)


def check(command, arguments, printed):
    """What each command is for."""
    out = getattr(arguments, "out", None)
    if command in ("match", "exploit", "train", "tournament", "evaluate"):
        shares = [float(each) for each in re.findall(r"([\d.]+)% \(", printed)]
        assert shares and all(0 <= share <= 100 for share in shares)
    if command in ("train", "exploit") and (out or command == "train"):
        best = re.search(r"Trained for [\d,]+ steps in all. The best manager is in (\S+)\.\n", printed)[1]
        assert load_manager(best, Rules.load(f"{best}/manager.json")).fingerprint
    elif command in ("match", "tournament", "evaluate") and out:
        assert Results.load(out)["games"] >= 2
    elif command == "experiment":
        assert len(list(out.glob("*/seed-*/best/manager.json"))) == 2 * len(arguments.seeds)
    elif command == "analyse":
        assert "champion-v0" in printed
        assert not arguments.html or arguments.html.read_text(encoding="utf-8").lower().startswith("<!doctype html>")
    elif command == "dataset":
        assert f"{arguments.id}: 2 matches" in printed
    elif command == "academy":
        assert all(re.search(rf"\| {name} +\| +[\d.]+%", printed) for name in arguments.scenarios)
    elif command == "compare":
        assert len(re.findall(r"^\|.*\d \(", printed, re.MULTILINE)) >= 3  # two methods and their difference
    elif command == "soundness":
        assert "goals a match" in printed and "staller" in printed
    elif command == "scoreboard":
        assert "My PPO" in printed
    if command == "evaluate":
        assert re.search(r"Score.*: -?\d+ \(.*\nOn the scale (basic|extended|own)-", printed)
    if out:
        assert Path(out).exists()


@each([page for page in PAGES if blocks(page, "sh")])
def test_commands_run(page, folder, readers_method, monkeypatch, capsys):
    for name in ("examples", "scripts"):
        (folder / name).symlink_to(ROOT / name)
    if "mine:" in page.read_text(encoding="utf-8"):
        Path("mine.py").write_text(READERS_NETWORKS)
    for program, *words in command_lines(page):
        line = shlex.join([program, *words])
        if program == "pip":
            assert {*"".join(re.findall(r"\.\[(.*)\]", line)).split(",")} - {""} <= EXTRAS.keys(), line
        elif program == "python" and words[0].endswith(".py"):  # tests/examples runs these
            source = (ROOT / words[0]).read_text()
            assert all(f'"{word}"' in source for word in words if word.startswith("--")), line
        elif program == "soccero":
            arguments, words = parsed(words)
            if NOT_RUN.search(line) or ("program=node" in line and not shutil.which("node")):
                continue
            provide(words, arguments, readers_method)
            with monkeypatch.context() as patch:
                if words[0] != "academy":  # whose scenarios need whole halves
                    shorten(patch)
                status, printed = main(words), capsys.readouterr()
            assert status == 0, f"{line}\n{printed.err}"
            check(words[0], arguments, printed.out)
