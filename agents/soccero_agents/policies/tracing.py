"""Asking torch for a module's ONNX graph, in silence. `export.py` checks what comes back.

The tracer takes a twentieth of a second and torch's newer exporter some seconds, so the tracer is asked first. But it
follows one path through `forward`, and its graph is passed over if Python looked at the numbers on the way.
"""

import contextlib
import io
import linecache
import logging
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any, ClassVar
from unittest import mock

import numpy as np
import torch
from torch import Tensor, nn

from soccero_agents.managers.onnx_file import onnx_library, parts_of
from soccero_gym import InputError
from soccero_gym.errors import describe_error, require_extra

OPSET = 18

_LIBRARIES = ("torch", "stable_baselines3", "sb3_contrib")  # they branch only to validate, or on what we hold constant

Axes = dict[str, dict[int, str]]  # the free sizes of inputs and outputs, by name


class BranchError(InputError):
    """No exporter could follow the module."""


def traced(module: nn.Module, inputs: dict[str, Tensor], outputs: list[str], axes: Axes) -> Any:
    """The `onnx.ModelProto` from the tracer."""
    file, given = io.BytesIO(), tuple(each.clone() for each in inputs.values())
    with _exporting() as warned, contextlib.ExitStack() as stack:
        torch.onnx.register_custom_op_symbolic("aten::rms_norm", _rms_norm, OPSET)
        stack.callback(torch.onnx.unregister_custom_op_symbolic, "aten::rms_norm", OPSET)
        torch.onnx.export(
            torch.jit.trace(module, given, check_trace=False) if is_scripted(module) else module,
            given,
            file,  # type: ignore[arg-type]
            input_names=list(inputs),
            output_names=outputs,
            dynamic_axes=axes,
            opset_version=OPSET,
            training=torch.onnx.TrainingMode.PRESERVE,
            dynamo=False,
        )
    doubts = [each for each in warned if _is_doubt(each)]
    if doubts and (reads := _Watched.reads_of(module, inputs)):
        place = f"{Path(doubts[0].filename).name}, line {doubts[0].lineno}"
        error = BranchError if reads & {"__bool__", "numpy", "__array__", "tolist"} else InputError
        raise error(f"it branches on its inputs or takes them out of torch ({place}); use torch.where and the like")
    return onnx_library().load_model_from_string(file.getvalue())


def is_scripted(module: nn.Module) -> bool:
    """Only the tracer can export such a module."""
    return any(isinstance(each, torch.jit.ScriptModule) for each in module.modules())


def _rms_norm(graph: Any, numbers: Any, shape: Any, weight: Any, epsilon: Any) -> Any:
    """The tracer lacks this layer, which is too common to wait for the other exporter."""
    from torch.onnx import symbolic_helper  # it will go when the tracer does

    dtype = numbers.type().dtype() or torch.float32
    axes = graph.op("Constant", value_t=torch.arange(-len(symbolic_helper._parse_arg(shape, "is")), 0))
    default = torch.finfo(torch.promote_types(dtype, torch.float32)).eps
    least = default if epsilon.node().mustBeNone() else symbolic_helper._parse_arg(epsilon, "f")
    mean = graph.op("ReduceMean", graph.op("Mul", numbers, numbers), axes)
    size = graph.op("Sqrt", graph.op("Add", mean, graph.op("Constant", value_t=torch.tensor(least, dtype=dtype))))
    normed = graph.op("Div", numbers, size)
    return normed if weight.node().mustBeNone() else graph.op("Mul", normed, weight)


def exported(module: nn.Module, inputs: dict[str, Tensor], outputs: list[str], axes: Axes) -> Any:
    """The `onnx.ModelProto` from `torch.export`, which knows more operators, and refuses a branch on the inputs."""
    require_extra("train", "onnxscript")
    with _exporting():
        program = torch.onnx.export(
            module,
            tuple(each.clone() for each in inputs.values()),
            input_names=list(inputs),
            output_names=outputs,
            dynamic_shapes=[dict.fromkeys(axes[name], torch.export.Dim.AUTO) for name in inputs],
            opset_version=OPSET,
            dynamo=True,
            verbose=False,
        )
        assert program is not None
        model = program.model_proto
    for part in parts_of(model):  # its notes quote the user's source and paths
        for field in {"metadata_props", "doc_string"} & set(part.DESCRIPTOR.fields_by_name):
            part.ClearField(field)
    return model


@contextlib.contextmanager
def _exporting() -> Iterator[list[warnings.WarningMessage]]:
    """A failure is one line, where torch would print the whole graph. Yields the warnings."""
    with contextlib.ExitStack() as stack:
        warned = stack.enter_context(warnings.catch_warnings(record=True, action="always"))
        stack.enter_context(contextlib.redirect_stdout(io.StringIO()))
        stack.enter_context(contextlib.redirect_stderr(io.StringIO()))
        stack.callback(logging.disable, logging.root.manager.disable)
        logging.disable()
        stack.enter_context(mock.patch.object(torch._C, "_jit_onnx_log", create=True))  # it prints from C++
        stack.callback(torch.backends.mha.set_fastpath_enabled, torch.backends.mha.get_fastpath_enabled())
        torch.backends.mha.set_fastpath_enabled(False)  # attention's fused path has no ONNX form
        stack.enter_context(mock.patch.object(torch.distributions.Distribution, "_validate_args", False))
        stack.enter_context(uncompiled())
        try:
            yield warned
        except Exception as error:  # exporting runs the user's code
            cause: BaseException = error
            while cause.__cause__ is not None:
                cause = cause.__cause__
            words = describe_error(cause).partition(" graph(")[0]
            raise InputError(f"it cannot be exported to ONNX: {words}") from None


def uncompiled() -> Any:
    """A context in which whatever `torch.compile` was given runs as it was written."""
    return torch.compiler.set_stance("force_eager") if "torch._dynamo" in sys.modules else contextlib.nullcontext()


def _is_doubt(warning: warnings.WarningMessage) -> bool:
    """Whether the tracer saw the user's code turn a tensor into something else, other than to raise an error."""
    is_about_a_tensor = str(warning.message).startswith(("Converting a tensor", "Using len", "Iterating over"))
    return is_about_a_tensor and not _is_harmless(warning.filename, warning.lineno)


def _is_harmless(file: str, line: int) -> bool:
    folders = [Path(sys.modules[name].__path__[0]) for name in _LIBRARIES if name in sys.modules]
    this, following, after = (linecache.getline(file, line + step).strip() for step in range(3))
    is_guard = this.startswith("if ") and following.startswith("raise ") and not after.startswith(("else", "elif"))
    return is_guard or this.startswith("assert ") or any(map(Path(file).is_relative_to, folders))


class _Watched(Tensor):
    """An input, and all that is computed from it. Python may read sizes and weights, which are the same every time."""

    _READING: ClassVar = {"__bool__", "__int__", "__float__", "__index__", "__array__", "__contains__", "item"}
    _READING |= {"tolist", "numpy", "equal", "allclose", "is_nonzero"}
    _READING |= {"nonzero", "argwhere", "masked_select", "unique", "unique_consecutive"}  # sizes that follow numbers
    _seen: ClassVar[set[str]] = set()

    @classmethod
    def reads_of(cls, module: nn.Module, inputs: dict[str, Tensor]) -> set[str]:
        """The methods by which its Python code reads them."""
        cls._seen.clear()
        try:
            with uncompiled():
                module(*(each.clone().as_subclass(cls) for each in inputs.values()))
        except Exception:  # the user's code, which may not take a subclass
            return {"unknown"}
        return set(cls._seen)

    @classmethod
    def __torch_function__(cls, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        name, caller = getattr(func, "__name__", ""), sys._getframe(1)
        indices = args[1] if name == "__getitem__" and isinstance(args[1], tuple) else args[1:]
        selects = name == "__getitem__" and any(isinstance(each, cls) and each.dtype == torch.bool for each in indices)
        if name in cls._READING or selects or (name == "where" and len(args) == 1 and not kwargs):
            is_passed_on = caller.f_globals["__name__"] in ("torch._tensor", "torch.overrides", "torch.functional")
            if is_passed_on or not _is_harmless(caller.f_code.co_filename, caller.f_lineno):
                cls._seen.add(name)
        result = super().__torch_function__(func, types, args, kwargs)
        if name == "__setitem__" and type(args[0]) is Tensor:
            args[0].__class__ = cls
        return result


def in_float32(model: Any, doubles: bool) -> float:
    """Turn its 16-bit numbers, and perhaps its doubles, to float32, in which ONNX Runtime has every operator.

    Returns the share by which the original rounds its numbers, or 0 if that is no more than in float32.
    """
    onnx = onnx_library()
    types = onnx.TensorProto
    kinds = {types.BFLOAT16: 2.0**-7, types.FLOAT16: 2.0**-10} | ({types.DOUBLE: 0.0} if doubles else {})
    rounding = 0.0
    for part in list(parts_of(model)):
        if isinstance(part, onnx.TensorProto) and part.data_type in kinds:
            rounding = max(rounding, kinds[part.data_type])
            numbers = onnx.numpy_helper.to_array(part).astype(np.float64)
            limit = np.where(np.isfinite(numbers), np.finfo(np.float32).max, np.inf)
            part.CopyFrom(onnx.numpy_helper.from_array(np.clip(numbers, -limit, limit).astype(np.float32), part.name))
        elif isinstance(part, onnx.TypeProto.Tensor) and part.elem_type in kinds:
            part.elem_type = types.FLOAT
        elif isinstance(part, onnx.AttributeProto) and part.name in ("to", "dtype") and part.i in kinds:
            rounding = max(rounding, kinds[part.i])
            part.i = types.FLOAT
    return rounding
