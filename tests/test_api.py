"""The declared API: the modules that docs/api.md lists, and the names in each one's `__all__`.

tests/fixtures/api.json is what we have promised. Add a new name to it; taking one out breaks users' programs.
"""

import ast
import functools
import importlib
import inspect
import json
import re
import typing

import pytest
from pydantic import BaseModel

from soccero_gym.compiling import Array
from tests.places import FIXTURES, ROOT

PROMISED = json.loads((FIXTURES / "api.json").read_bytes())
PROPERTIES = (property, functools.cached_property)
each_module = pytest.mark.parametrize("name", PROMISED)


def public_things(name):
    """Each class and function of ours, and each class's own methods and properties, with its name."""
    module = importlib.import_module(name)
    for each in module.__all__:
        thing = getattr(module, each)
        if callable(thing) and getattr(thing, "__module__", "").startswith("soccero_"):
            yield each, thing
            for member, value in vars(thing).items() if inspect.isclass(thing) else ():
                if not member.startswith("_") and (isinstance(value, PROPERTIES) or inspect.isroutine(value)):
                    yield f"{each}.{member}", getattr(thing, member)


def parameters(thing):
    is_declared = inspect.isclass(thing) and (issubclass(thing, BaseModel) or typing.Protocol in thing.__bases__)
    if isinstance(thing, PROPERTIES) or is_declared or (inspect.isclass(thing) and issubclass(thing, Exception | dict)):
        return []
    return inspect.signature(getattr(thing, "py_func", thing)).parameters.values()


def test_the_manual_lists_the_public_modules():
    page = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    assert re.findall(r"^\| `(soccero_[\w.]+)` \|", page, re.MULTILINE) == list(PROMISED)


@each_module
def test_a_module_exports_what_was_promised(name):
    module = importlib.import_module(name)
    assert sorted(module.__all__) == PROMISED[name].split()
    assert [each for each in module.__all__ if not hasattr(module, each)] == []


@each_module
def test_all_that_is_public_has_a_docstring(name):
    def has_one(thing):
        return thing.__doc__ if inspect.isclass(thing) else inspect.getdoc(thing)

    assert [each for each, thing in public_things(name) if not has_one(thing)] == []


@each_module
def test_signatures_say_what_they_take(name):
    """Further keywords are typed or explained, and states and masks are not just any array."""
    vague = []
    for each, thing in public_things(name):
        for parameter in parameters(thing):
            if parameter.kind is parameter.VAR_KEYWORD:
                text = f"{inspect.getdoc(thing)} {thing.__init__.__doc__}"
                is_typed = typing.get_origin(parameter.annotation) is typing.Unpack
                is_clear = is_typed or parameter.name in text or not thing.__doc__  # or its base class's
            else:
                is_clear = parameter.name not in ("states", "masks") or parameter.annotation != Array
            vague += [] if is_clear else [f"{each}({parameter.name})"]
    assert vague == []


def test_the_manual_and_the_examples_import_only_public_names():
    sources = {file.name: file.read_text(encoding="utf-8") for file in (ROOT / "examples").glob("*.py")}
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        code = re.findall(r"^```py(?:thon)?\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)
        sources[page.name] = "\n".join(code)
    private = [
        f"{file}: {node.module}.{alias.name}"
        for file, source in sources.items()
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("soccero_")
        for alias in node.names
        if alias.name not in PROMISED.get(node.module, "").split() and f"{node.module}.{alias.name}" not in PROMISED
    ]
    assert private == []
