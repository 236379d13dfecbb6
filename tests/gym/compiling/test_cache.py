"""The cache, on a tiny package, so that each compilation is short."""

import errno
import os
import shutil
import subprocess
import sys
import tempfile

import pytest

from soccero_gym.compiling import cache, compiled, kernel, progress

CALLER = """
from soccero_gym.compiling import kernel
from tiny.inner.rule import rule

@kernel
def run() -> int:
    return rule()
"""
RULE = """
from soccero_gym.compiling import compiled
from tiny.far.constants import WORTH

@compiled
def rule() -> int:
    return WORTH
"""


@pytest.fixture
def start(tmp_path):
    for name, source in {"caller": CALLER, "inner/rule": RULE, "far/constants": "WORTH = 1"}.items():
        path = tmp_path / "tiny" / f"{name}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(source)

    def start(folder=tmp_path, **variables):
        environment = (
            os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache"), "PYTHONDONTWRITEBYTECODE": "1"} | variables
        )
        command = [sys.executable, "-c", "from tiny.caller import run; print(run())"]
        return subprocess.Popen(command, cwd=folder, env=environment, text=True, stdout=-1, stderr=-1)

    return start


def finish(process):
    """What it printed, and whether it said that it was compiling."""
    out, errors = process.communicate(timeout=120)
    assert process.returncode == 0, errors
    return out.strip(), "Compiling" in errors


def test_it_compiles_once_for_many_workers_and_checkouts_and_again_when_a_far_constant_changes(start, tmp_path):
    assert sorted(map(finish, [start(), start()])) == [("1", False), ("1", True)]
    assert not list((tmp_path / "tiny").rglob("__pycache__"))  # so the install may be read-only
    shutil.copytree(tmp_path / "tiny", tmp_path / "copy" / "tiny")
    assert finish(start(tmp_path / "copy", NUMBA_CACHE_LOCATOR_CLASSES="InTreeCacheLocator")) == ("1", False)
    (tmp_path / "tiny" / "far" / "constants.py").write_text("WORTH = 2")
    assert finish(start(NUMBA_CACHE_LOCATOR_CLASSES="InTreeCacheLocator")) == ("2", True)


@pytest.fixture
def home(tmp_path, monkeypatch):
    """A cold cache in this process, with its three places under one folder."""
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "chosen"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "home"))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))
    cache._roots.cache_clear()
    yield tmp_path
    cache._roots.cache_clear()


def play(number):
    """What a new kernel that returns the number gives, and whether it had to be compiled."""
    rule = compiled(lambda: number)
    run = kernel(lambda: rule())
    return run(), bool(run._cache_misses)


def test_damaged_code_and_another_entrys_code_are_compiled_again(home):
    assert [play(1), play(2), play(1)] == [(1, True), (2, True), (1, False)]
    first, second = home.rglob("*.nbc")
    codes = first.read_bytes(), second.read_bytes()
    first.write_bytes(codes[1])
    second.write_bytes(codes[0])
    assert [play(1), play(2), play(2)] == [(1, True), (2, True), (2, False)]
    first.write_bytes(codes[0][:1000] + bytes(8) + codes[0][1008:-1])
    second.write_bytes(b"")
    assert [play(1), play(2)] == [(1, True), (2, True)]


@pytest.mark.skipif(sys.platform == "win32", reason="has no flock")
@pytest.mark.filterwarnings("ignore:.*flock")
@pytest.mark.parametrize("code", [errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP])
def test_it_needs_no_locks(home, monkeypatch, code):
    def refuse(*arguments):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr("fcntl.flock", refuse)
    assert [play(1), play(1)] == [(1, True), (1, False)]


def test_it_falls_back_to_a_temporary_folder_and_then_to_none(home):
    (home / "chosen").touch()
    (home / "home").touch()
    assert [play(1), play(1)] == [(1, True), (1, False)]
    shutil.rmtree(home / "temporary")
    (home / "temporary").touch()
    cache._roots.cache_clear()
    assert [play(1), play(1)] == [(1, True), (1, True)]


def test_a_read_only_cache_is_still_read(home, monkeypatch):
    def refuse(**arguments):
        raise OSError(errno.EROFS, "Read-only file system")

    play(1)
    cache._roots.cache_clear()
    monkeypatch.setattr(tempfile, "TemporaryFile", refuse)
    assert [play(1), play(2)] == [(1, False), (2, True)]


def test_it_says_that_it_compiles_on_a_console_of_any_encoding(home, monkeypatch, caplog):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(home / "Zoë"))
    cache._announce.cache_clear()
    play(1)
    assert "Compiling" in caplog.text and "Zo\\xeb" in caplog.text and caplog.text.isascii()


def test_a_long_compilation_says_how_far_it_has_come(home, monkeypatch, caplog):
    monkeypatch.setattr(progress, "SECONDS_BETWEEN_LINES", 0)
    play(1)
    assert "compiled 1 of 2 functions" in caplog.text


def test_without_the_compiler_everything_plays_the_same():
    program = """
import hashlib, gymnasium, numpy, soccero_gym
rules, digest = soccero_gym.Rules.extended(turns_per_half=6, referee="strict", shootout=True), hashlib.sha256()
for arguments in ({}, {"observation": "grid", "opponent": "medium", "reward": "shaped"}):
    env = gymnasium.make_vec("Soccero/Extended-v0", num_envs=2, rules=rules, **arguments)
    masks = env.reset(seed=0)[1]["action_mask"]
    for step in range(80):
        actions = (masks * (1 + (numpy.arange(521) * 31 + step) % 97)).argmax(axis=1)
        observations, rewards, _, _, info = env.step(actions)
        masks = info["action_mask"]
        digest.update(masks.tobytes() + numpy.round(observations * 99.0).astype(int).tobytes())
        digest.update(rewards.round(4).tobytes())
print(digest.hexdigest())
"""
    runs = [
        subprocess.run(
            [sys.executable, "-W", "error::RuntimeWarning", "-c", program],
            env=os.environ | {"NUMBA_DISABLE_JIT": switch},
            capture_output=True,
            text=True,
        )
        for switch in "01"
    ]
    assert [run.returncode for run in runs] == [0, 0], runs[1].stderr
    assert runs[0].stdout == runs[1].stdout
