import functools
import json
import multiprocessing.util
import os
import re
import shlex
import shutil
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest

from soccero_agents.arena import ProgramManager, match
from soccero_agents.arena.programs import MAX_LOG_BYTES, Command, Program
from soccero_agents.arena.sandbox import NO_ACTION, Fault, Sandbox
from soccero_agents.arena.schedule import enter
from soccero_gym import Game, Games, InputError, Rules, load_manager
from soccero_gym.academy import Scenario
from tests.places import FIXTURES, ROOT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux lets us adopt a program's orphans")

TINY = Rules.basic(turns_per_half=3)


def unruly(folder, manner):
    (folder / "manner").write_text(manner)
    return shlex.join([sys.executable, "-S", str(Path(__file__).with_name("unruly.py")), str(folder)])


def survivors(folder):
    pids = list(map(int, (folder / "pids").read_text().split()))
    assert len(pids) >= 2
    return list(filter(psutil.pid_exists, pids))


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    """One sandbox for many tests: after a forfeit, it starts the program again."""
    folder = tmp_path_factory.mktemp("with a space")
    sandbox = Sandbox("it", functools.partial(Program, Command.parse(unruly(folder, "plays once"))), TINY, 20)
    sandbox.begin(50)
    with pytest.raises(Fault):
        for _ in range(2):
            sandbox.ask(Games.new(TINY, 1), np.arange(1))

    def ask(manner):
        unruly(folder, manner)
        return sandbox.ask(Games.new(TINY, 50), np.arange(50))

    ask.folder = folder
    yield ask
    sandbox.close()


@pytest.mark.parametrize(
    ("manner", "words"),
    [
        ("says hello", "it wrote 'hello' in place of"),
        ("says ", "it wrote '' in place of"),
        ("says 514", "in place of"),
        ('says {"action": true}', "in place of"),
        ('says {"action": 514.0}', "in place of"),
        ("says " + "[" * 5000, "in place of"),
        ("floods", "more than one line"),
        ("endless", "more than 65,536 bytes"),
        ("dies", "died, with status 3"),
    ],
    ids=lambda text: text[:20],
)
def test_a_program_that_breaks_the_protocol_forfeits_and_leaves_nothing(ask, manner, words):
    with pytest.raises(Fault, match=words):
        ask(manner)
    assert survivors(ask.folder) == []


def test_a_number_that_is_no_action_is_only_illegal(ask):
    assert set(ask(f'says {{"action": {10**30}}}').actions) == {NO_ACTION}


def questions(folder):
    return list(map(json.loads, (folder / "questions").read_text().splitlines()))


def test_one_late_answer_loses_one_game_and_the_others_are_told_their_whole_story(tmp_path):
    results = match(f"program={unruly(tmp_path, 'hangs once')}", "random", TINY, 6, forfeit_after=1, isolate=False)
    assert results["pairings"][0]["forfeited"] == [4]  # the third question is about the third game at home
    assert results["managers"][0]["complaint"] == "forfeited: no answer in 1 seconds"
    assert survivors(tmp_path) == []
    stories = {}
    for line in questions(tmp_path)[3:]:
        stories.setdefault(line["match"], []).append(line["position"])
    assert len(stories) == 5
    assert not stories.keys() & {line["match"] for line in questions(tmp_path)[:3]}
    assert all(len({each["to_move"] for each in story}) == 1 for story in stories.values())
    assert sum(map(len, stories.values())) == results["managers"][0]["counts"]["decisions"]


def test_a_slow_start_is_not_a_slow_move(tmp_path):
    command = f"program={unruly(tmp_path, 'slow to start')}"
    (mine, _) = match(command, "random", TINY, 2, forfeit_after=1, seconds_per_turn=1)["managers"]
    assert (mine["complaint"], mine["counts"]["sandglass"]) == (None, 0)
    first, second, *_ = questions(tmp_path)
    assert Rules.from_data(first.pop("rules")) == TINY
    assert set(first) == set(second) == {"protocol", "legal_actions", "position", "memory", "board", "match", "seed"}
    assert (first["protocol"], first["position"]) == (1, Game(TINY).position())


def test_outside_the_arena_a_program_is_a_manager_and_its_log_is_short_text(tmp_path, capfd):
    manager = ProgramManager(unruly(tmp_path, "chatters"), TINY)
    game = Game(TINY, seed=0)
    assert manager.act([game], game.action_mask()[None], np.random.default_rng(0)) == game.legal_actions()[0]
    del manager
    log = capfd.readouterr().err
    assert log.startswith(r"\x1b[2J") and len(log) < 1.1 * MAX_LOG_BYTES
    assert survivors(tmp_path) == []


@pytest.mark.filterwarnings("ignore:.*fork")
def test_each_seat_has_its_name_and_a_fork_its_own_program(tmp_path):
    manager = ProgramManager(unruly(tmp_path, "plays"), TINY)
    Games.new(TINY, 2, seed=0).play_out(manager, manager)
    assert len({(line["match"], line["position"]["to_move"]) for line in questions(tmp_path)}) == 4
    assert len({line["match"] for line in questions(tmp_path)}) == 4
    if not (child := os.fork()):
        try:
            Games.new(TINY, 1, seed=0).play_out(manager, "random", turns=1)
            manager.close()
            multiprocessing.util._exit_function()  # as at an ordinary exit
        finally:
            os._exit(0)
    os.waitpid(child, 0)
    Games.new(TINY, 1, seed=0).play_out(manager, "random", turns=1)
    assert sum("rules" in line for line in questions(tmp_path)) == 2
    manager.close()
    assert survivors(tmp_path) == []


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
def test_the_example_beats_random():
    command = shlex.join(["node", str(ROOT / "examples" / "program_manager.js")])
    results = match(f"program={command}", "random", "basic", 6)
    counts = results["managers"][0]["counts"]
    assert (results["losses"], counts["illegal"], counts["forfeits"]) == (0, 0, 0)
    assert results["goals_for"] > 6


def test_no_shell_reads_the_command():
    assert Command.parse("""echo "a b" $HOME; * > x""").words == ("echo", "a b", "$HOME;", "*", ">", "x")
    with pytest.raises(InputError, match="no executable 'cd'"):
        Command.parse("cd /").locate()
    for text in ("", " ", "echo 'a"):
        with pytest.raises(InputError, match="program="):
            Command.parse(text)


def test_no_stored_file_and_no_browser_can_name_a_program(tmp_path, monkeypatch):
    from soccero_agents.training.config import Config
    from soccero_agents.web.lobby import Lobby, Order

    monkeypatch.chdir(tmp_path)
    name = "program=touch started"
    Path("config.toml").write_text(f'rules = "basic"\nopponent = "{name}"')
    for stored in (name, Config.of("config.toml").opponent):  # as run.json has it, and as a config does
        with pytest.raises(InputError, match="unknown manager"):
            load_manager(stored, TINY)
    scenario = (FIXTURES / "scenario-v1.toml").read_text()
    Path("scenario.toml").write_text(re.sub("(?m)^opponent = .*", f'opponent = "{name}"', scenario))
    with pytest.raises(InputError, match=r"opponent: unknown manager .* would run code"):
        Scenario.load("scenario.toml")
    with pytest.raises(InputError, match="unknown manager"):
        enter([Path(name), "easy"], TINY)
    with pytest.raises(InputError, match="unknown manager"):
        Lobby().open(Order.checked({"home": {"manager": name}, "away": {"manager": None}, "rules": "basic"}))
    assert not Path("started").exists()
