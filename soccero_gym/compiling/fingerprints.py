"""A digest of all that decides a kernel's machine code, and of little else.

Numba builds into a kernel the functions that it reaches and the constants that they read, from any file. The digest
covers those as they are in memory, so comments, line numbers, other functions and the checkout's path do not count.
"""

import enum
import functools
import hashlib
import sys
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple, cast

import llvmlite
import numba
import numpy as np
from numba.core import types
from numba.core.dispatcher import Dispatcher

_LIBRARIES = {"llvmlite", "numba", "numpy", *sys.stdlib_module_names}  # known by their versions
_SETTINGS = ("BOUNDSCHECK", "DEBUGINFO_DEFAULT", "ENABLE_AVX", "LOOP_VECTORIZE", "OPT", "SLP_VECTORIZE")
_COMPILER_FILES = ("decorators.py", "deferred.py")


class _Function(NamedTuple):
    digest: str  # of its own code and constants
    callees: tuple[Any, ...]


_first_seen: dict[Any, _Function] = {}


def fingerprint(kernel: Any, signature: Any) -> str | None:
    """None if something that it reaches was changed while we ran: parts may be compiled already with the old value."""
    facts = [_compiler(), kernel.targetctx.codegen().magic_tuple(), _Describer().describe(signature)]
    summaries = reached_by(kernel)
    places = {function: place for place, function in enumerate(summaries)}
    facts += [(each.digest, [places[callee] for callee in each.callees]) for each in summaries.values()]
    changed = [function for function, each in summaries.items() if _first_seen.setdefault(function, each) != each]
    return None if changed else _digest(repr(facts).encode())


def reached_by(kernel: Any) -> dict[Any, _Function]:
    """The kernel, and all that it calls."""
    summaries: dict[Any, _Function] = {}
    functions = [kernel]
    for function in functions:  # which grows as callees are found
        if function not in summaries:
            summaries[function] = _summarise(function)
            functions.extend(summaries[function].callees)
    return summaries


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def _compiler() -> list[Any]:
    versions = [sys.version, numba.__version__, llvmlite.__version__, np.__version__]
    settings = [getattr(numba.config, name) for name in _SETTINGS]
    return [versions, settings, [_file_digest(Path(__file__).with_name(name)) for name in _COMPILER_FILES]]


@functools.cache
def _file_digest(path: Path) -> str:
    return _digest(path.read_bytes()) if path.is_file() else ""


def _summarise(function: Any) -> _Function:
    if isinstance(function, Dispatcher):
        python = function.py_func
        manner: list[Any] = [type(function).__name__, function.targetoptions, function.locals]
    else:  # an instruction written for LLVM, whose real code may be anywhere in its file
        python = getattr(function, "_defn", function)
        manner = _source_digests(python.__module__)
    names = _names(python.__code__)
    describer = _Describer(names)
    facts = [
        manner,
        python.__module__,
        python.__qualname__,
        _without_docstring(python),
        python.__defaults__,
        {name: hint for name, hint in python.__annotations__.items() if hint in (int, bool, float, np.uint64)},
        [cell.cell_contents for cell in python.__closure__ or ()],
        {name: python.__globals__[name] for name in names if name in python.__globals__},
    ]
    return _Function(_digest(repr(describer.describe(facts)).encode()), tuple(describer.callees))


def _without_docstring(function: FunctionType) -> CodeType:
    code = function.__code__
    if function.__doc__ and code.co_consts[:1] == (function.__doc__,):
        return code.replace(co_consts=(None, *code.co_consts[1:]))
    return code


def _names(code: CodeType) -> list[str]:
    """The globals and attributes that the code reads, and the functions within it."""
    inner = [name for each in code.co_consts if isinstance(each, CodeType) for name in _names(each)]
    return [*code.co_names, *inner]


def _package(module_name: Any) -> str:
    return str(module_name).partition(".")[0]


def _source_digests(module_name: str) -> list[str]:
    """Of a module's file, and of the files in its package that it takes functions from."""
    names = [module_name]
    for name in names:  # which grows
        names.extend(each for each in _imported_modules(name) if each not in names)
    files = [getattr(sys.modules.get(name), "__file__", None) for name in names]
    return [_file_digest(Path(file)) for file in files if file]


def _imported_modules(module_name: str) -> Iterator[str]:
    for value in getattr(sys.modules.get(module_name), "__dict__", {}).values():
        if isinstance(value, FunctionType) and _package(value.__module__) == _package(module_name):
            yield value.__module__


class _Describer:
    """Turns values into plain data that is the same in every process, and collects the functions among them."""

    def __init__(self, attributes: list[str] | None = None) -> None:
        self.callees: list[Any] = []
        self._attributes = attributes or []
        self._modules: set[ModuleType] = set()

    def describe(self, value: Any) -> Any:
        match value:
            case int() | float() | str() | None:
                return type(value).__name__, repr(value)
            case Dispatcher() | numba.extending._Intrinsic() | FunctionType():
                return self._function(value)
            case tuple() | list():
                return getattr(value, "_fields", None), [self.describe(each) for each in value]
            case dict():
                return [(key, self.describe(each)) for key, each in value.items()]
            case set() | frozenset():
                return sorted(map(repr, value))
            case np.ndarray() | np.generic():
                return repr(value.dtype), value.shape, value.strides, _digest(value.tobytes())
            case CodeType():
                return self._code(value)
            case ModuleType():
                return self._module(value)
            case enum.EnumType():
                return self.describe(dict(value.__members__))
            case type():
                return repr(value), getattr(value, "_fields", None), self.describe(vars(value).get("_field_defaults"))
            case types.BaseTuple():
                return repr(value), getattr(value, "fields", None), self.describe([*cast(Any, value)])
        return repr(value)

    def _function(self, function: Any) -> Any:
        if isinstance(function, FunctionType) and _package(function.__module__) in _LIBRARIES:
            return function.__module__, function.__qualname__
        self.callees.append(function)
        return len(self.callees)

    def _code(self, code: CodeType) -> Any:
        arguments = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
        return code.co_code, code.co_flags, code.co_names, arguments, self.describe(code.co_consts)

    def _module(self, module: ModuleType) -> Any:
        if _package(module.__name__) in _LIBRARIES or module in self._modules:
            return module.__name__
        self._modules.add(module)
        return self.describe({name: getattr(module, name) for name in self._attributes if hasattr(module, name)})
