import json
import re
import shlex
import shutil
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest

from soccero_agents.arena import match
from soccero_agents.arena.answers import NO_ACTION, Forfeit
from soccero_agents.arena.entrants import Entrant, enter, load_any
from soccero_agents.arena.host import Hosted
from soccero_agents.arena.programs import MAX_LOG_BYTES, Command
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
    """One host for many tests: after a forfeit, it starts the program again."""
    folder = tmp_path_factory.mktemp("with a space")
    host = Hosted("it", Entrant("it", Command.parse(unruly(folder, "dies"))).load, TINY, forfeit_after=20)
    with pytest.raises(Forfeit):
        host(Games.new(TINY, 1))

    def ask(manner):
        unruly(folder, manner)
        return host(Games.new(TINY, 50))

    ask.folder = folder
    yield ask
    host.close()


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
    with pytest.raises(Forfeit, match=words):
        ask(manner)
    assert survivors(ask.folder) == []


def test_a_number_that_is_no_action_is_only_illegal(ask):
    assert set(ask(f'says {{"action": {10**30}}}').actions) == {NO_ACTION}


def test_a_program_that_hangs_loses_its_games_and_leaves_nothing(tmp_path):
    results = match(f"program={unruly(tmp_path, 'hangs')}", "random", TINY, 4, forfeit_after=1, isolate=False)
    assert (results["losses"], results["managers"][0]["complaint"]) == (4, "forfeited: no answer in 1 seconds")
    assert survivors(tmp_path) == []


def test_a_program_is_timed_by_its_own_moves_and_told_no_dice(tmp_path):
    host = Hosted("it", Entrant("it", Command.parse(unruly(tmp_path, "slow"))).load, TINY, forfeit_after=2)
    games = Games.new(TINY, 50, seed=1)
    assert host(games[:1]).seconds == 0
    answers = host(games)
    host.close()
    assert answers.seconds > 2
    assert answers.actions.tolist() == [game.legal_actions()[0] for game in games]
    first, second, *_ = map(json.loads, (tmp_path / "questions").read_text().splitlines())
    assert Rules.from_data(first.pop("rules")) == TINY
    assert first == second
    assert set(first) == {"protocol", "legal_actions", "position", "memory", "board", "seed"}
    assert (first["protocol"], first["position"]) == (1, games[0].position())
    assert survivors(tmp_path) == []


def test_outside_the_arena_a_program_is_a_manager_and_its_log_has_a_limit(tmp_path, capfd):
    manager = load_any(f"program={unruly(tmp_path, 'chatters')}", TINY)
    game = Game(TINY, seed=0)
    assert manager.act([game], game.action_mask()[None], np.random.default_rng(0)) == game.legal_actions()[0]
    del manager
    assert 0 < len(capfd.readouterr().err) < 1.1 * MAX_LOG_BYTES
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
    for stored in (name, Config.load("config.toml").opponent):  # as run.json has it, and as a config does
        with pytest.raises(InputError, match="unknown manager"):
            load_manager(stored, TINY)
    scenario = (FIXTURES / "scenario-v1.toml").read_text()
    Path("scenario.toml").write_text(re.sub("(?m)^opponent = .*", f'opponent = "{name}"', scenario))
    with pytest.raises(InputError, match="unknown opponent"):
        Scenario.load("scenario.toml")
    with pytest.raises(InputError, match="unknown manager"):
        enter([Path(name), "easy"], TINY)
    with pytest.raises(InputError, match="unknown manager"):
        Lobby().open(Order.checked({"home": {"manager": name}, "away": {"manager": None}, "rules": "basic"}))
    assert not Path("started").exists()
