"""What changes a kernel's fingerprint, and what does not. Nothing here is compiled."""

import collections
import types

import numba
import numpy as np
import pytest

from soccero_gym.compiling.fingerprints import fingerprint

SOURCE = """
import enum, typing
import numpy as np
from soccero_gym.compiling import compiled, kernel

class Phase(enum.IntEnum):
    KICK = 1

class Pair(typing.NamedTuple):
    left: int
    right: int

WORTH = 3
TABLE = np.zeros(5000, np.int8)
TABLE[2500] = 1
RECORD = np.zeros(1, [("x", "i4"), ("y", "i4")])[0]
UNUSED = 4

@compiled
def rule(bonus: int = 7) -> int:
    return WORTH + TABLE[bonus] + RECORD.x + Phase.KICK + Pair(1, 2).left + far.NEAR + 11

@compiled
def other() -> int:
    return 12

@kernel
def run() -> int:
    return rule()
"""


def load(source=SOURCE, near=1):
    """As a notebook would, with no file."""
    far = types.ModuleType("far")
    far.NEAR = near
    cell = {"__name__": "cell", "far": far}
    exec(source, cell)
    return cell


def of(cell, *arguments):
    return fingerprint(cell["run"], tuple(map(numba.typeof, arguments)))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("WORTH = 3", "WORTH = 4"),
        ("WORTH = 3", "WORTH = 3.0"),
        ("TABLE[2500] = 1", "TABLE[2500] = 2"),
        ('("x", "i4"), ("y", "i4")', '("y", "i4"), ("x", "i4")'),
        ("KICK = 1", "KICK = 2"),
        ("left: int\n    right", "right: int\n    left"),
        ("= 7", "= 8"),
        ("bonus: int", "bonus: bool"),
        ("+ 11", "+ 13"),
    ],
)
def test_whatever_is_built_into_the_code_counts(old, new):
    assert of(load(SOURCE.replace(old, new))) != of(load())


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("UNUSED = 4", "UNUSED = 5\n\n# A comment."),
        ("return 12", "return 13"),
        ("    return WORTH", '    """Words."""\n    return WORTH'),
    ],
)
def test_nothing_else_counts(old, new):
    assert of(load(SOURCE.replace(old, new))) == of(load())


def test_a_modules_attribute_and_the_layout_of_an_argument_count():
    assert of(load(near=2)) != of(load())
    orders = ("x", "y"), ("y", "x")
    records = [np.zeros(1, [(name, "i4") for name in order]) for order in orders]
    tuples = [collections.namedtuple("Point", order)(1, 2) for order in orders]
    assert len({of(load(), argument) for argument in records + tuples}) == 4


def test_code_that_was_changed_while_running_has_none():
    cell = load()
    assert of(cell)
    cell["WORTH"] = 4
    assert of(cell) is None
