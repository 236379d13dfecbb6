"""The two decorators that compile: `compiled` for rules, `kernel` for what Python calls.

Neither kind may allocate arrays or raise: reference counting is switched off, and callers pass in
the arrays to fill. With `NUMBA_DISABLE_JIT=1` both run as plain Python.
"""

import dis
import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import sigutils, types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher

from soccero_gym.compiling.cache import CacheEntry
from soccero_gym.compiling.deferred import DeferredCompiler, KernelCompiler, remembering_signatures
from soccero_gym.compiling.fingerprints import fingerprint, reached_by
from soccero_gym.compiling.progress import reporting

Function = TypeVar("Function", bound=Callable[..., Any])

JIT_ENABLED = not numba.config.DISABLE_JIT  # type: ignore[attr-defined]

_OPTIONS = {"nopython": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_SCALARS: dict[Any, Any] = {int: types.int64, bool: types.boolean, float: types.float64, np.uint64: types.uint64}


def compiled(function: Function) -> Function:
    """Compile a function that other compiled code calls.

    Arguments and results annotated `int`, `bool`, `float` or `np.uint64` are converted to that
    type, so the function is compiled once, not once for every integer width and constant that it
    is called with. Called from Python, it is interpreted.
    """
    if not JIT_ENABLED:
        return cast(Function, _interpreted(function))
    options = {**_OPTIONS, "no_cpython_wrapper": True, "forceinline": _is_formula(function)}
    return cast(Function, _Inner(function, targetoptions=options, pipeline_class=DeferredCompiler))


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL, and is cached on disk."""
    if not JIT_ENABLED:
        return cast(Function, _interpreted(function))
    return cast(Function, _Kernel(function, targetoptions={**_OPTIONS, "nogil": True}, pipeline_class=KernelCompiler))


def _is_formula(function: Callable[..., Any]) -> bool:
    """Short, and without a loop: worth inlining, though LLVM would often not."""
    code = function.__code__
    return len(code.co_code) < 400 and not any("BACKWARD" in each.opname for each in dis.get_instructions(code))


def _interpreted(function: Callable[..., Any]) -> Callable[..., Any]:
    """Widen integers at each call and let the random streams wrap, as compiled code does."""
    hints = function.__annotations__
    kinds = [hints.get(name) for name in function.__code__.co_varnames[: function.__code__.co_argcount]]

    def convert(value: Any, kind: Any) -> Any:
        return kind(value) if kind in (int, bool, float, np.uint64) else value

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        with np.errstate(over="ignore"):
            return convert(function(*map(convert, arguments, kinds)), hints.get("return"))

    return call


class _Annotated(CPUDispatcher):
    """Takes the types of scalars from the annotations, when called by compiled code."""

    _compiler: Any

    def get_call_template(self, args: Any, kws: Any) -> Any:
        hints = self.py_func.__annotations__
        pysig, given = self._compiler.fold_argument_types(args, kws)
        wanted = tuple(_SCALARS.get(hints.get(name), kind) for name, kind in zip(pysig.parameters, given, strict=True))
        result = _SCALARS.get(hints.get("return"))
        self.compile(wanted if result is None else result(*wanted))
        return super().get_call_template(wanted, {})


class _Inner(_Annotated):
    def __call__(self, *arguments: Any) -> Any:
        return _interpreted(self.py_func)(*arguments)


class _Kernel(_Annotated):
    _cache: Any

    def compile(self, sig: Any) -> Any:
        """Load from the cache, or compile while other processes that need the same code wait."""
        arguments, result = sigutils.normalize_signature(sig)
        with global_compiler_lock:
            if tuple(arguments) in self.overloads:
                return super().compile(sig)
            self._cache = entry = CacheEntry(self.py_func.__name__, fingerprint(self, (arguments, result)))
            if entry.is_stored():
                return super().compile(sig)
            with entry.lock(), reporting(reached_by(self)), remembering_signatures(self.typingctx):
                return super().compile(sig)


def bound(kernel: Any, *arguments: Any) -> Callable[[], Any]:
    """Like `functools.partial`, but Numba looks up the arguments' types now, and not at every call."""
    entry = kernel.compile(tuple(map(numba.typeof, arguments))) if JIT_ENABLED else kernel
    return functools.partial(entry, *arguments)
