"""Helper processes start wherever people run us, and end with us."""

import importlib.util
import os
import subprocess
import sys
import textwrap
import threading

import psutil
import pytest

from soccero_agents.workers import Serialized, WorkerGroup, WorkerLostError, worker_count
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
        from soccero_agents.workers import WorkerGroup

        def work(task):
            subprocess.Popen(["sleep", "600"])
            print("working", flush=True)
            time.sleep(600)

        with WorkerGroup(lambda: work, 1) as workers:
            list(workers.map([1]))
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


def test_a_serialized_object_carries_the_user_s_code_and_its_globals_as_they_are_now(module):
    helper = module("travelling_helper", "WEIGHT = 1")
    mine = module("travelling", "import travelling_helper\ndef policy(): return travelling_helper.WEIGHT")
    helper.WEIGHT = 2
    sent = Serialized(mine.policy)
    del sys.modules["travelling"], sys.modules["travelling_helper"]
    assert sent.load()() == 2


def test_code_that_cannot_be_pickled_is_refused_and_not_imported_instead(module):
    mine = module("travelling", "def policy(): return LOCK")
    mine.LOCK = threading.Lock()
    with pytest.raises(InputError, match=r"cannot be sent.*lock.*module:object"):
        Serialized(mine.policy)


def test_a_library_goes_by_its_name_wherever_pip_has_put_it(module, tmp_path):
    (tmp_path / "library-1.dist-info").mkdir()
    (tmp_path / "library-1.dist-info" / "RECORD").write_text("library.py,,")
    library = module("library", "import threading\nLOCK = threading.Lock()\ndef policy(): return LOCK")
    assert Serialized(library.policy).load() is library.policy


def test_a_task_asks_for_a_gpu_when_it_will_use_one():
    plain, mixed = [{"CPU": 4}], [{"CPU": 8}, {"CPU": 2, "GPU": 1}]
    assert resources_for(2, "cuda", mixed) == {"num_cpus": 2, "num_gpus": 1}
    assert resources_for(1, "auto", mixed)["num_gpus"] == 1
    for needs, nodes in (((1, "cpu"), mixed), ((1, "auto"), plain), ((4, "auto"), mixed)):
        assert resources_for(*needs, nodes)["num_gpus"] == 0
    with pytest.raises(InputError, match="no node of the cluster has a GPU"):
        resources_for(1, "cuda", plain)
    with pytest.raises(InputError, match="threads is 5"):
        resources_for(5, "cpu", plain)


class Adder:
    def __init__(self):
        self.total = 0

    def add(self, shared, own):
        self.total += shared // own
        return self.total

    def __call__(self, marker):
        if not marker.exists():
            marker.touch()
            os._exit(1)
        return marker.name


def test_a_group_keeps_its_objects_and_gives_a_lost_task_to_another_worker(tmp_path):
    with WorkerGroup(Adder, 2, here=Adder()) as workers:
        assert (workers.ready(), workers.ready()) == (1, 2)
        assert [workers.call("add", 6, [2, 3]) for _ in range(2)] == [[3, 2], [6, 4]]
        assert list(workers.map([tmp_path / "once"], retries=1)) == [(tmp_path / "once", "once")]
        with pytest.raises(WorkerLostError):
            list(workers.map([tmp_path / "twice"]))
        assert (workers.ready(), workers.ready()) == (1, 2)
        with pytest.raises(ZeroDivisionError):
            workers.call("add", 6, [1, 0])
        assert workers.workers == []


def test_the_default_workers_heed_a_quota(monkeypatch):
    monkeypatch.setattr("loky.backend.context._cpu_count_cgroup", lambda cores: 1)
    assert (worker_count(None), worker_count(3)) == (1, 3)
