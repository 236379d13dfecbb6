"""A short Numba pipeline, which leaves linking and optimising to the kernel.

Numba links and optimises each function together with everything that it calls, and makes machine code of the lot. A
rule eight calls deep is then compiled eight times. Functions that only compiled code calls need none of that: they
stay LLVM source until a kernel links each of them once. Nor do ours need the passes for closures, exceptions, array
expressions and reference counts.
"""

import contextlib
from collections import defaultdict
from collections.abc import Iterator
from types import BuiltinFunctionType
from typing import Any

from llvmlite.binding import Linkage
from numba.core import typed_passes, types, untyped_passes
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.targetconfig import ConfigStack

PASSES = (
    untyped_passes.TranslateByteCode,
    untyped_passes.FixupArgs,
    untyped_passes.RewriteSemanticConstants,
    untyped_passes.DeadBranchPrune,
    untyped_passes.GenericRewrites,
    untyped_passes.ReconstructSSA,
    typed_passes.NopythonTypeInference,
    typed_passes.PreLowerStripPhis,
    typed_passes.NativeLowering,
    typed_passes.NoPythonBackend,
)


class _NoEnvironment:
    """Stands in for the code generator, which would register a Python environment with machine code."""

    def set_env(self, name: str, environment: Any) -> None:
        """There is no machine code to register it with, and these functions use no Python objects."""


class _Library(JITCodeLibrary):
    def _optimize_functions(self, ll_module: Any) -> None:
        ll_module.data_layout = self._codegen._data_layout


class _SourceLibrary(_Library):
    @property
    def codegen(self) -> Any:
        return _NoEnvironment()

    def finalize(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0  # as for any function without a Python wrapper


class _KernelLibrary(_Library):
    def _optimize_final_module(self) -> None:
        """Once: Numba's first round only serves to prune reference counts."""
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)

    def finalize(self) -> None:
        found: dict[Any, None] = {}
        waiting = list(self._linking_libraries)
        while waiting:
            if (library := waiting.pop()) not in found:
                found[library] = None
                waiting += library._linking_libraries if isinstance(library, _SourceLibrary) else []
        if sources := [each._final_module for each in found if isinstance(each, _SourceLibrary)]:
            rules = _linked(sources)
            for function in rules.functions:
                if not function.is_declaration and function.linkage == Linkage.external:
                    function.linkage = Linkage.linkonce_odr  # so that one is dropped once it has been inlined
            self._final_module.link_in(rules)
        self._linking_libraries = [each for each in found if not isinstance(each, _SourceLibrary)]
        super().finalize()


def _linked(modules: list[Any]) -> Any:
    """By halves, since linking reads through all that has been linked before."""
    if len(modules) == 1:
        return modules[0].clone()
    first = _linked(modules[: len(modules) // 2])
    first.link_in(_linked(modules[len(modules) // 2 :]))
    return first


class _ShortCompiler(Compiler):
    def _compile_core(self) -> Any:
        """Without the pass manager, which spends as long on describing and checking each pass as many passes take."""
        self.state.type_annotation = None
        with ConfigStack().enter(self.state.flags.copy()):
            for each in PASSES:
                step = each()
                step.analysis = defaultdict(dict)
                step.run_pass(self.state)
        return self.state.cr


class DeferredCompiler(_ShortCompiler):
    def __init__(self, typing_context: Any, target_context: Any, library: Any, *others: Any) -> None:
        super().__init__(typing_context, target_context, _SourceLibrary(target_context.codegen(), "rule"), *others)


class KernelCompiler(_ShortCompiler):
    def __init__(self, typing_context: Any, target_context: Any, library: Any, *others: Any) -> None:
        library = _KernelLibrary(target_context.codegen(), "kernel")
        library.enable_object_caching()
        super().__init__(typing_context, target_context, library, *others)


_signatures: dict[Any, Any] = {}


@contextlib.contextmanager
def remembering_signatures(typing_context: Any) -> Iterator[None]:
    """Numba tries dozens of templates for each `+` or `[]`, however often it has met those types before."""
    resolve = typing_context.resolve_function_type

    def remembered(function: Any, arguments: Any, keywords: Any) -> Any:
        if keywords or not isinstance(function, types.Function | BuiltinFunctionType):
            return resolve(function, arguments, keywords)
        key = function, tuple(arguments)
        if _signatures.get(key) is None:
            _signatures[key] = resolve(function, arguments, keywords)
        return _signatures[key]

    typing_context.resolve_function_type = remembered
    try:
        yield
    finally:
        typing_context.resolve_function_type = resolve
