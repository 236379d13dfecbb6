"""Helper processes start wherever people run us, and end with us."""

import importlib.util
import os
import subprocess
import sys
import textwrap
import threading

import psutil
import pytest

from soccero_agents.workers import Needs, Parcel
from soccero_agents.workers.cluster import resources_for
from soccero_gym import InputError
from tests.processes import have_ended

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="forks")


def python(folder, source, **variables):
    (folder / "program.py").write_text(textwrap.dedent(source), encoding="utf-8")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, "program.py"], cwd=folder, env=os.environ | variables, **pipes)


def test_a_daemonic_process_with_no_pgrep_an_ascii_console_and_no_network(tmp_path):
    """Its workers start hosts, whose policy prints what the console cannot show, and starts a process itself."""
    source = """
        import multiprocessing, sys
        from soccero_agents.arena import match
        from soccero_gym import Rules

        def refuse(event, arguments):
            assert event not in ("socket.connect", "socket.sendto", "socket.getaddrinfo"), arguments

        class Policy:
            has_started = False

            def act(self, observations, masks, rng):
                if not self.has_started:
                    multiprocessing.get_context("fork").Process().start()
                    self.has_started = True
                print("\N{SOCCER BALL}")
                return masks.argmax(axis=1)

        def trial(games):
            results = match(Policy(), "random", Rules.basic(turns_per_half=1), games, workers=2)
            return results["games"], results["managers"][0]["complaint"], multiprocessing.current_process().daemon

        sys.addaudithook(refuse)
        with multiprocessing.get_context("fork").Pool(1) as pool:
            print(pool.map(trial, [102]))
    """
    out, errors = python(tmp_path, source, PATH="nowhere", PYTHONIOENCODING="ascii").communicate(timeout=300)
    assert out == "[(102, None, True)]\n", errors[-2000:]


def test_helpers_end_with_a_parent_that_is_killed_even_where_its_id_stays(tmp_path):
    """On Windows, `getppid` goes on giving the id of a parent that has died."""
    (tmp_path / "sitecustomize.py").write_text("import os\nos.getppid = lambda parent=os.getppid(): parent")
    source = """
        import subprocess, time
        from soccero_agents.workers import local_workers

        def work(task):
            subprocess.Popen(["sleep", "600"])
            print("working", flush=True)
            time.sleep(600)

        with local_workers(work, 1) as workers:
            list(workers.finish([1]))
    """
    with python(tmp_path, source, PYTHONPATH=str(tmp_path)) as parent:
        assert parent.stderr.readline() == "working\n"
        family = psutil.Process(parent.pid).children(recursive=True)
        assert "sleep" in [each.name() for each in family]
        parent.kill()
    assert have_ended(family)


@pytest.fixture
def module(tmp_path, monkeypatch):
    """Makes a module of the user's that is on no path."""

    def make(name, source):
        (tmp_path / f"{name}.py").write_text(source)
        spec = importlib.util.spec_from_file_location(name, tmp_path / f"{name}.py")
        monkeypatch.setitem(sys.modules, name, importlib.util.module_from_spec(spec))
        spec.loader.exec_module(sys.modules[name])
        return sys.modules[name]

    return make


def test_a_parcel_carries_the_user_s_code_and_its_globals_as_they_are_now(module):
    helper = module("parcelled_helper", "WEIGHT = 1")
    mine = module("parcelled", "import parcelled_helper\ndef policy(): return parcelled_helper.WEIGHT")
    helper.WEIGHT = 2
    parcel = Parcel(mine.policy)
    del sys.modules["parcelled"], sys.modules["parcelled_helper"]
    assert parcel.open()() == 2


def test_code_that_cannot_be_pickled_goes_by_its_name(module):
    mine = module("parcelled", "def policy(): return LOCK")
    mine.LOCK = threading.Lock()
    assert Parcel(mine.policy).open() is mine.policy


def test_a_task_asks_for_a_gpu_when_it_will_use_one():
    plain, mixed = [{"CPU": 4}], [{"CPU": 8}, {"CPU": 2, "GPU": 1}]
    assert resources_for(Needs(2, "cuda"), mixed) == {"num_cpus": 2, "num_gpus": 1}
    assert resources_for(Needs(1, "auto"), mixed)["num_gpus"] == 1
    for needs, nodes in ((Needs(1, "cpu"), mixed), (Needs(1, "auto"), plain), (Needs(4, "auto"), mixed)):
        assert resources_for(needs, nodes)["num_gpus"] == 0
    with pytest.raises(InputError, match="no node of the cluster has a GPU"):
        resources_for(Needs(1, "cuda"), plain)
    with pytest.raises(InputError, match="threads is 5"):
        resources_for(Needs(5), plain)
