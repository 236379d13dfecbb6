"""Sending a user's object to a process that may not be able to import its code."""

import contextlib
import functools
import importlib
import io
import pickle
import re
import site
import sys
import sysconfig
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import cloudpickle

from soccero_gym import InputError
from soccero_gym.errors import describe_error
from soccero_gym.references import OUR_PACKAGES


@functools.cache
def _installed_in(folder: Path) -> set[str]:
    """The files and folders that pip has put there, as with `--target`."""
    records = [path.read_text(errors="replace") for path in folder.glob("*.dist-info/RECORD")]
    return {re.split("[/,]", line)[0] for record in records for line in record.splitlines()}


@functools.cache
def _is_installed(name: str, file: str) -> bool:
    folders = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
    if "site-packages" in file or any(map(Path(file).is_relative_to, folders)):
        return True
    top = name.partition(".")[0]
    return any(
        path.stem == top and path.name in _installed_in(path.parent) for path in (Path(file), *Path(file).parents)
    )


def _users_modules() -> dict[str, ModuleType]:
    """Those that were imported from source files of the user's own."""
    found = {}
    for name, module in list(sys.modules.items()):
        about = vars(module) if type(module) is ModuleType else {}
        file = str(about.get("__file__"))
        is_foreign = about.get("__name__") == name and name.partition(".")[0] not in OUR_PACKAGES
        if is_foreign and file.endswith(".py") and not _is_installed(name, file):
            found[name] = module
    return found


class _Pickler(cloudpickle.Pickler):
    """Notes the modules of the classes and functions that it meets."""

    modules: set[str]

    def reducer_override(self, thing: Any) -> Any:
        if isinstance(thing, type | FunctionType):
            self.modules.add(str(thing.__module__))
        return super().reducer_override(thing)


class Serialized:
    """An object on its way to another process, with the user's own code and globals as they are now.

    Args:
        thing: Anything that cloudpickle can pickle. Installed libraries go by name.
        what: How an error names it.
        advice: What an error says can be done.

    Raises:
        InputError: It cannot be pickled. Importing its code instead could give something else, so that is never tried.
    """

    def __init__(self, thing: Any, what: str = "your code", advice: str = "name it as module:object") -> None:
        modules = _users_modules()
        file = io.BytesIO()
        pickler = _Pickler(file)
        pickler.modules = set()
        with contextlib.ExitStack() as stack:
            for name in modules.keys() - cloudpickle.list_registry_pickle_by_value():
                cloudpickle.register_pickle_by_value(modules[name])
                stack.callback(cloudpickle.unregister_pickle_by_value, modules[name])
            try:
                pickler.dump(thing)
            except Exception as error:
                raise InputError(f"{what} cannot be sent to a process ({describe_error(error)}); {advice}") from None
        self._pickled = file.getvalue()
        self._modules = sorted(pickler.modules & modules.keys() - {"__main__"})

    def load(self) -> Any:
        """The copy. The user's modules are imported where they can be, only to set up what they usually do."""
        for name in self._modules:
            with contextlib.suppress(Exception, SystemExit):
                importlib.import_module(name)
        return pickle.loads(self._pickled)
