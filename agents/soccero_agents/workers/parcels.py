"""Sending a user's object to a process that may not be able to import its code."""

import contextlib
import functools
import pickle
import site
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

import cloudpickle

OUR_PACKAGES = ("soccero_gym", "soccero_agents")


@functools.cache
def _is_installed(file: str) -> bool:
    folders = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
    return "site-packages" in file or any(map(Path(file).is_relative_to, folders))


def _users_modules() -> Iterator[ModuleType]:
    """Those that were imported from source files of the user's own."""
    for name, module in list(sys.modules.items()):
        about = vars(module) if type(module) is ModuleType else {}
        file = str(about.get("__file__"))
        is_foreign = about.get("__name__") == name and name.partition(".")[0] not in OUR_PACKAGES
        if is_foreign and file.endswith(".py") and not _is_installed(file):
            yield module


def _pickled_with_code(thing: Any) -> bytes:
    registered = cloudpickle.list_registry_pickle_by_value()
    with contextlib.ExitStack() as stack:
        for module in _users_modules():
            if module.__name__ not in registered:
                cloudpickle.register_pickle_by_value(module)
                stack.callback(cloudpickle.unregister_pickle_by_value, module)
        return bytes(cloudpickle.dumps(thing))


class Parcel:
    """An object on its way to another process, with the user's own code and globals as they are now.

    Code that cannot be pickled, such as a module that holds a lock, is imported there by its name instead.
    """

    def __init__(self, thing: Any) -> None:
        self.by_name = bytes(cloudpickle.dumps(thing))
        self.with_code = self.by_name
        with contextlib.suppress(Exception):
            if (with_code := _pickled_with_code(thing)) != self.by_name:
                self.with_code = with_code

    def open(self) -> Any:
        if self.with_code != self.by_name:
            with contextlib.suppress(Exception):
                pickle.loads(self.by_name)  # where the modules can be imported, they set up what they usually do
            with contextlib.suppress(Exception):
                return pickle.loads(self.with_code)
        return pickle.loads(self.by_name)
