"""A Numba pipeline that leaves optimising to the caller.

Numba optimises each function together with everything that it calls, and makes machine code of the
lot. A rule eight calls deep is then compiled eight times. Functions that only compiled code calls
need none of that: they stay LLVM source until a kernel links them.
"""

from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _NoEnvironment:
    """Stands in for the code generator, which would register a Python environment with machine code."""

    def set_env(self, name: str, environment: Any) -> None:
        """There is no machine code to register it with, and these functions use no Python objects."""


class _SourceLibrary(JITCodeLibrary):
    @property
    def codegen(self) -> Any:
        return _NoEnvironment()

    def _optimize_functions(self, ll_module: Any) -> None:
        ll_module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        """Left to the kernel."""

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0  # as for any function without a Python wrapper


class DeferredCompiler(Compiler):
    def __init__(self, typing_context: Any, target_context: Any, library: Any, *others: Any) -> None:
        super().__init__(typing_context, target_context, _SourceLibrary(target_context.codegen(), "rule"), *others)
