"""Finding a user's code by the name "module:object". Importing runs it, so no stored file may give such a name."""

import importlib
import importlib.util
import re
import sys
from importlib.machinery import ModuleSpec
from pathlib import Path
from typing import Any

from soccero_gym.errors import InputError, describe_error

OUR_PACKAGES = ("soccero_gym", "soccero_agents")
REFERENCE = re.compile(r"[^\W\d][\w.]*:[^\W\d][\w.]*")


def is_ours(thing: Any) -> bool:
    """Whether the code of this object, class or function is Soccero Gym's own."""
    return str(getattr(thing, "__module__", None)).partition(".")[0] in OUR_PACKAGES


def find_module(reference: str) -> ModuleSpec:
    """The module of "module:object", from the current folder or the path. Only its package is imported."""
    module = reference.partition(":")[0]
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    importlib.invalidate_caches()  # a notebook may have written the file a moment ago
    try:
        spec = importlib.util.find_spec(module)
    except ModuleNotFoundError:
        spec = None
    except (Exception, SystemExit) as error:
        raise InputError(f"{reference} could not be loaded: {describe_error(error)}") from None
    if spec is None:
        raise InputError(f"{reference}: there is no module {module} here or on PYTHONPATH")
    return spec


def imported(reference: str) -> Any:
    """The object that "module:object" names."""
    module, _, path = reference.partition(":")
    if module not in sys.modules:
        find_module(reference)
    try:
        found: Any = importlib.import_module(module)
    except (Exception, SystemExit) as error:
        raise InputError(f"importing {module} raised {describe_error(error)}") from error
    for name in path.split("."):
        if not hasattr(found, name):
            raise InputError(f"module {module} has no {path}")
        found = getattr(found, name)
    return found
