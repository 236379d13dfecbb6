"""An ONNX graph, checked against a board: from observations and masks to its outputs."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from soccero_gym import Board, InputError
from soccero_gym.compiling import Array
from soccero_gym.errors import describe_error, one_of
from soccero_gym.observations.kinds import OBSERVATIONS, observation_shape

OBSERVATION, MASK = "observation", "action_mask"
LOGITS = "logits"
VALUES = "values"  # optional: the expected result, from -1 to 1
RETURNS = "returns"  # in its place, from our own trainer: the expected sum of rewards


class Graph:
    """`observation` is the kind that it reads: the one that its metadata names, or else the one of its shape."""

    def __init__(self, data: bytes, board: Board) -> None:
        import onnx  # slow to import, and most programs meet no graph

        model = _parsed(data)
        self._board = board
        self._session = _session(data)
        inputs = {each.name: each.shape for each in self._session.get_inputs()}
        self.outputs = [each.name for each in self._session.get_outputs() if each.name in (LOGITS, VALUES, RETURNS)]
        if OBSERVATION not in inputs or set(inputs) - {OBSERVATION, MASK}:
            raise InputError(f"its inputs must be {OBSERVATION}, and {MASK} if it wants one, not {', '.join(inputs)}")
        if LOGITS not in self.outputs:
            found = ", ".join(each.name for each in self._session.get_outputs())
            raise InputError(f"it needs an output named {LOGITS}, and has {found}")
        named = {each.key: each.value for each in model.metadata_props}.get(OBSERVATION)
        self.observation = _kind_of(inputs[OBSERVATION], named, board)
        if MASK in inputs and not _fits(inputs[MASK], (board.actions,)):
            raise InputError(f"it is for another board: {MASK} has shape {inputs[MASK]}, not (n, {board.actions})")
        kinds = {each.name: each.type.tensor_type.elem_type for each in model.graph.input}
        self._dtypes = {name: onnx.helper.tensor_dtype_to_np_dtype(kinds[name]) for name in inputs}
        self._fixed_batch = inputs[OBSERVATION][0] if isinstance(inputs[OBSERVATION][0], int) else None

    def __call__(self, observations: Array, masks: Array) -> dict[str, Array]:
        """Its outputs by name: logits by match and action, and a number a match for the others."""
        if self._fixed_batch is None:
            return self._run(observations, masks)
        padded = np.arange(-(-len(masks) // self._fixed_batch) * self._fixed_batch) % len(masks)
        parts = [self._run(observations[rows], masks[rows]) for rows in padded.reshape(-1, self._fixed_batch)]
        return {name: np.concatenate([part[name] for part in parts])[: len(masks)] for name in self.outputs}

    def _run(self, observations: Array, masks: Array) -> dict[str, Array]:
        given = {OBSERVATION: observations, MASK: masks}
        inputs = {name: given[name].astype(dtype, copy=False) for name, dtype in self._dtypes.items()}
        try:
            found = [np.asarray(each, np.float32) for each in self._session.run(self.outputs, inputs)]
        except Exception as error:  # ONNX Runtime's errors have no base of their own
            raise InputError(f"it cannot play on this board: {describe_error(error)}") from None
        return {name: _checked(name, output, masks) for name, output in zip(self.outputs, found, strict=True)}


def has_free_sizes(data: bytes) -> bool:
    """Whether the graph leaves the size of its observation open, as one does that plays on any board."""
    shapes = [each.type.tensor_type.shape.dim for each in _parsed(data).graph.input if each.name == OBSERVATION]
    return any(not size.HasField("dim_value") for shape in shapes for size in shape[1:])


def _checked(name: str, output: Array, masks: Array) -> Array:
    if name == LOGITS and output.shape != masks.shape:
        raise InputError(f"its {name} have shape {output.shape}, not {masks.shape}: is it for another board?")
    if name != LOGITS and output.shape not in ((len(masks),), (len(masks), 1)):
        raise InputError(f"its {name} have shape {output.shape}, not {(len(masks),)}")
    if not np.isfinite(output[masks] if name == LOGITS else output).all():
        raise InputError(f"its {name} hold a NaN or an infinity")
    return output if name == LOGITS else output.ravel()


def _parsed(data: bytes) -> Any:
    import onnx

    try:
        model = onnx.load_model_from_string(data)
    except Exception as error:  # the errors of protobuf, which onnx does not export
        raise InputError(f"damaged, not ONNX ({describe_error(error)})") from None
    for message in _messages_in(model):
        if isinstance(message, onnx.TensorProto) and onnx.external_data_helper.uses_external_data(message):
            raise InputError(
                f"its weights {message.name} are outside it, in an external file; export it with external_data=False"
            )
    return model


def _messages_in(message: Any) -> Iterator[Any]:
    """The message and all within it, since subgraphs, functions and attributes hold tensors too."""
    yield message
    for field in message.DESCRIPTOR.fields:
        if field.message_type is not None:
            value = getattr(message, field.name)
            single = hasattr(value, "DESCRIPTOR")
            for child in [value] * message.HasField(field.name) if single else value:
                yield from _messages_in(child)


def _session(data: bytes) -> Any:
    """On one thread, so that results repeat and workers do not compete."""
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4  # its errors are raised as well as logged
    try:
        return onnxruntime.InferenceSession(data, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # as in Graph._run
        raise InputError(f"ONNX Runtime cannot load it: {describe_error(error)}") from None


def _fits(declared: list[Any], shape: tuple[int, ...]) -> bool:
    """Whether a batch of that shape suits an input. A size that is not a number is free."""
    sizes = declared[1:]
    return len(sizes) == len(shape) and all(not isinstance(a, int) or a == b for a, b in zip(sizes, shape, strict=True))


def _kind_of(declared: list[Any], named: str | None, board: Board) -> str:
    kinds = OBSERVATIONS if named is None else [one_of("observation in its metadata", named, OBSERVATIONS)]
    for kind in kinds:
        if _fits(declared, observation_shape(board, kind)):
            return kind
    shapes = ", ".join(f"{kind} {['n', *observation_shape(board, kind)]}" for kind in kinds)
    raise InputError(f"it is for another board or observation: {OBSERVATION} has shape {declared}, not {shapes}")
