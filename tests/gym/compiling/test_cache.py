"""The cache, on a tiny package of two files, so that each compilation is short."""

import os
import subprocess
import sys

import pytest

CALLER = """
from soccero_gym.compiling import kernel
from tiny.inner.rule import rule

@kernel
def run() -> int:
    return rule()
"""
RULE = "from soccero_gym.compiling import compiled\n\n@compiled\ndef rule() -> int:\n    return {}\n"


@pytest.fixture
def start(tmp_path):
    (tmp_path / "tiny" / "inner").mkdir(parents=True)
    (tmp_path / "tiny" / "caller.py").write_text(CALLER)
    (tmp_path / "tiny" / "inner" / "rule.py").write_text(RULE.format(1))

    def start(**variables):
        environment = (
            os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache"), "PYTHONDONTWRITEBYTECODE": "1"} | variables
        )
        command = [sys.executable, "-c", "from tiny.caller import run; print(run())"]
        return subprocess.Popen(command, cwd=tmp_path, env=environment, text=True, stdout=-1, stderr=-1)

    return start


def finish(process):
    """What it printed, and whether it said that it was compiling."""
    out, errors = process.communicate(timeout=120)
    assert process.returncode == 0, errors
    return out.strip(), "Compiling" in errors


def test_it_compiles_once_for_many_workers_and_again_after_an_edit_or_damage(start, tmp_path):
    assert sorted(map(finish, [start() for _ in range(3)])) == [("1", False), ("1", False), ("1", True)]
    assert not list((tmp_path / "tiny").rglob("__pycache__"))  # so the install may be read-only
    (tmp_path / "tiny" / "inner" / "rule.py").write_text(RULE.format(2))
    assert finish(start()) == ("2", True)
    for entry in (tmp_path / "cache").rglob("*.nb?"):
        entry.write_bytes(b"damaged")
    assert [finish(start()), finish(start())] == [("2", True), ("2", False)]


def test_it_falls_back_to_a_temporary_folder(start, tmp_path):
    (tmp_path / "file").touch()
    unusable = {
        "NUMBA_CACHE_DIR": str(tmp_path / "file"),
        "XDG_CACHE_HOME": str(tmp_path / "file"),
        "TMPDIR": str(tmp_path),
    }
    assert [finish(start(**unusable)), finish(start(**unusable))] == [("1", True), ("1", False)]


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
