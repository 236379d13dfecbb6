"""An ONNX graph as a policy: reading it safely, running it, and trying it on real positions.

The graph may come from any framework. It plays without its source, and loading it runs no code.
"""

import functools
import math
import os
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from soccero_gym import Games, InputError, Rules
from soccero_gym.compiling import Array
from soccero_gym.errors import describe_error, one_of, require_extra, shown
from soccero_gym.managers import RandomManager
from soccero_gym.observations import WithRules
from soccero_gym.observations.kinds import ALL_KINDS, observation_shape
from soccero_gym.tactics import TACTICS

# Inputs.
OBSERVATION, MASK, STATE = "observation", "action_mask", "state"
# Outputs.
LOGITS, NEXT_STATE = "logits", "next_state"
VALUES = "values"  # the expected result, from -1 to 1
RETURNS = "returns"  # in its place, from our own trainer: the expected sum of rewards
# Keys of the metadata, besides OBSERVATION.
SHARPNESS, GREEDY, OBSERVE_RULES = "sharpness", "greedy", "observe_rules"

MOST_SHARPNESS = 100
MOST_STATE = 1 << 20  # numbers a match
NEVER = -1e9  # the logit of an action that is not played
TOLERANCE = 1e-3
STEPS, LANES = 8, 32  # a trial asks about LANES matches at once, STEPS times

_OBSERVING: dict[str, bool | str] = {"false": False, "true": True, "board": "board"}  # values of `observe_rules`

Answer = tuple[Array, Array | None, Any]  # logits, values if there are any, and the next state if it remembers
Policy = Callable[[Array, Array, Any], Answer]  # of observations, masks, and a state, which is None at first


class Graph:
    """A `Policy` under some rules. Its logits are as they were learnt, and `played` gives those to sample from.

    Attributes:
        observation: The kind that it reads: the one that its metadata names, or else the one of its shape.
        value_name: VALUES or RETURNS, whichever output it has, or None.
        remembers: Whether it has a state.
    """

    def __init__(self, data: bytes, rules: Rules) -> None:
        self._data = data
        self.rules = rules
        model = _parsed(data)
        about = {each.key: each.value for each in model.metadata_props}
        self.sharpness = checked_sharpness(_number(about[SHARPNESS])) if SHARPNESS in about else _lift_sharpness(model)
        self.greedy = _word(about, GREEDY, ("true", "false")) == "true"
        self._session = _session(model)
        self._inputs = _inputs(model)
        self._shapes = shapes = {each.name: each.shape for each in self._session.get_inputs()}
        outputs = {each.name: each.shape for each in self._session.get_outputs()}
        _check_names(shapes, outputs)
        self.remembers = STATE in shapes
        self.value_name = next((name for name in (VALUES, RETURNS) if name in outputs), None)
        self._outputs = [name for name in (LOGITS, self.value_name or "", NEXT_STATE) if name in outputs]
        self.observation, self._settings = _observed(shapes[OBSERVATION], outputs[LOGITS], about, rules)
        actions = action_count(rules, self.observation)
        if MASK in shapes and not _fits(shapes[MASK], (actions,)):
            raise InputError(f"it is for another board: {MASK} has shape {shapes[MASK]}, not (n, {actions})")
        self._batch = next((shape[0] for shape in shapes.values() if shape and isinstance(shape[0], int)), None)
        if self.remembers:
            _check_state(shapes[STATE], shapes[OBSERVATION][0])
        parts = list(parts_of(model))
        if self._batch is None and any(getattr(each, "op_type", "").startswith("DynamicQuantize") for each in parts):
            self._batch = 1  # it rounds by the range of the whole batch
        is_half = any(getattr(each, "data_type", None) == onnx_library().TensorProto.FLOAT16 for each in parts)
        self._tolerance = 10 * TOLERANCE if is_half else TOLERANCE

    def __reduce__(self) -> tuple[Any, ...]:
        return Graph, (self._data, self.rules)

    def initial_state(self, n: int) -> Array:
        return np.zeros((n, *self._shapes[STATE][1:]), self._inputs[STATE])

    def __call__(self, observations: Array, masks: Array, state: Any = None) -> Answer:
        count = len(masks)
        given = {OBSERVATION: _followed_by(observations, self._settings), MASK: masks}
        if self.remembers:
            given[STATE] = self.initial_state(count) if state is None else state
        if self._batch is None:
            found = self._run(given)
        else:
            padded = (np.arange(-(-count // self._batch) * self._batch) % count).reshape(-1, self._batch)
            parts = [self._run({name: each[rows] for name, each in given.items()}) for rows in padded]
            found = {name: np.concatenate([part[name] for part in parts])[:count] for name in self._outputs}
        return found[LOGITS], found.get(self.value_name or ""), found.get(NEXT_STATE)

    def played(self, logits: Array, masks: Array) -> Array:
        """The logits whose softmax over the legal actions is how it plays."""
        if not self.greedy:
            return np.float32(self.sharpness) * logits
        best = np.where(masks, logits, -np.inf).argmax(axis=1)
        return np.where(np.arange(masks.shape[1]) == best[:, None], np.float32(0), np.float32(NEVER))

    def _run(self, given: dict[str, Array]) -> dict[str, Array]:
        inputs = {name: given[name].astype(self._inputs[name], copy=False) for name in self._shapes}
        if inputs[OBSERVATION].dtype.kind != "f" and not np.array_equal(inputs[OBSERVATION], given[OBSERVATION]):
            raise InputError(f"its {OBSERVATION} is {inputs[OBSERVATION].dtype}, which cannot hold {self.observation}")
        try:
            found = self._session.run(self._outputs, inputs)
        except Exception as error:  # ONNX Runtime's errors have no base of their own
            batch = f"a batch of {len(given[MASK])} on this board"
            raise InputError(f"it cannot play {batch}: {describe_error(error)}") from None
        return {name: _checked(name, each, given) for name, each in zip(self._outputs, found, strict=True)}

    def check(self, answers: list[Any] | None = None) -> None:
        """Refuse it unless each answer depends on that match alone, and is the same when it is asked again.

        `answers` are its own to each layout of a `Trial`, if the caller has them already.
        """
        trial = Trial(self.rules, self.observation)
        grid, *others = layouts = trial.layouts(self.remembers)
        first, *answers = answers or [trial.answers(self, rows) for rows in layouts]
        if difference(first, trial.answers(self, grid), trial.masks[grid], 1e-6):
            raise InputError("it answers otherwise when it is asked twice; export it without dropout or random noise")
        if not self.greedy and _are_probabilities(first[0], trial.masks[grid]):
            raise InputError(f"its {LOGITS} are probabilities; leave out the last softmax, or take their logarithm")
        for rows, found in zip(others, answers, strict=True):
            beside = [None if each is None else each.reshape(-1, *each.shape[2:])[rows] for each in first]
            has_same_past = len(rows) == STEPS or not self.remembers
            if has_same_past and (gap := difference(beside, found, trial.masks[rows], self._tolerance)):
                cause = "is batch norm in training mode, or a mean or softmax taken over the batch?"
                raise InputError(f"it gives a match {gap}, by the other matches in its batch; {cause}")


def action_count(rules: Rules, observation: str) -> int:
    """How many answers a policy of that observation chooses from."""
    return len(TACTICS) if observation == "tactics" else rules.board.actions


def checked_sharpness(given: Any) -> float:
    if isinstance(given, bool) or not isinstance(given, int | float) or not 0 < given <= MOST_SHARPNESS:
        raise InputError(f"its sharpness must be above 0 and at most {MOST_SHARPNESS}, not {shown(given)}")
    return float(given)


def fits_any_board(data: bytes) -> bool:
    """Whether the graph leaves the size of its observation open, or plays tactics, which are alike on every board."""
    model = _parsed(data)
    if any((each.key, each.value) == (OBSERVATION, "tactics") for each in model.metadata_props):
        return True
    shapes = [each.type.tensor_type.shape.dim for each in model.graph.input if each.name == OBSERVATION]
    return any(not size.HasField("dim_value") for shape in shapes for size in shape[1:])


# Reading


def onnx_library() -> Any:
    """The package `onnx`. It is an extra and slow to import, and most programs meet no graph."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # only this stops the runtime's uploader, and only before its import
    require_extra("onnx", "onnx", "onnxruntime")
    import onnx

    return onnx


def _parsed(data: bytes) -> Any:
    onnx = onnx_library()
    try:
        model = onnx.load_model_from_string(data)
    except Exception as error:  # the errors of protobuf, which onnx does not export
        raise InputError(f"damaged, not ONNX ({describe_error(error)})") from None
    for part in parts_of(model):
        if isinstance(part, onnx.TensorProto) and onnx.external_data_helper.uses_external_data(part):
            raise InputError(
                f"its weights {part.name} are outside it, in an external file; export it with external_data=False"
            )
    for value in (*model.graph.input, *model.graph.output, *model.graph.value_info):
        for size in value.type.tensor_type.shape.dim:
            if size.HasField("dim_value") and size.dim_value <= 0:  # some converters write a free size so
                size.ClearField("dim_value")
    return model


def parts_of(message: Any) -> Iterator[Any]:
    """The message and all within it, since subgraphs, functions and attributes hold tensors too."""
    yield message
    for field, value in message.ListFields():
        if field.message_type is not None:
            for child in [value] if hasattr(value, "DESCRIPTOR") else value:
                yield from parts_of(child)


def _session(model: Any) -> Any:
    """On one thread, so that results repeat and workers do not compete."""
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4  # its errors are raised as well as logged
    try:
        return onnxruntime.InferenceSession(
            model.SerializeToString(), options, providers=["CPUExecutionProvider"], enable_fallback=False
        )
    except Exception as error:  # as in Graph._run
        raise InputError(f"ONNX Runtime cannot load it: {describe_error(error)}") from None


def _number(text: str) -> Any:
    try:
        return float(text)
    except ValueError:
        return text


def _word(about: dict[str, str], key: str, choices: Iterable[str]) -> str:
    return one_of(f"{key} in its metadata", about.get(key, "false").strip().lower(), choices)


def _lift_sharpness(model: Any) -> float:
    """Managers of format 2 multiply the network's logits in their last node. Take that out, and return the factor."""
    nodes = model.graph.node
    if [each.name for each in nodes[-2:]] != ["/Constant", "/Mul"] or not nodes[-1].input[0].startswith("/network/"):
        return 1.0
    constant, product = nodes[-2:]
    if list(product.output) != [LOGITS] or product.input[1:] != constant.output[:1] or not constant.attribute:
        return 1.0
    tensor = constant.attribute[0].t
    if tensor.dims or tensor.data_type != tensor.FLOAT or len(tensor.raw_data) != 4:
        return 1.0
    factor = float(np.frombuffer(tensor.raw_data, "<f4")[0])
    if not 0 < factor <= MOST_SHARPNESS:
        return 1.0
    product.op_type = "Identity"
    del product.input[1]
    return factor


def _inputs(model: Any) -> dict[str, Any]:
    """The dtype of each input of ours."""
    dtypes = {}
    for each in model.graph.input:
        if each.name in (OBSERVATION, MASK, STATE):
            kind = each.type.tensor_type.elem_type
            if not kind or (dtype := onnx_library().helper.tensor_dtype_to_np_dtype(kind)).kind not in "biuf":
                raise InputError(f"its {each.name} must be a tensor of plain numbers, such as float32")
            dtypes[each.name] = dtype
    return dtypes


def _check_names(inputs: dict[str, Any], outputs: dict[str, Any]) -> None:
    if OBSERVATION not in inputs or set(inputs) - {OBSERVATION, MASK, STATE}:
        wanted = f"{OBSERVATION}, with {MASK} and {STATE} if it wants them"
        raise InputError(f"its inputs must be {wanted}, not {', '.join(inputs)}")
    if LOGITS not in outputs:
        raise InputError(f"it needs an output named {LOGITS}, and has {', '.join(outputs)}")
    if (STATE in inputs) != (NEXT_STATE in outputs):
        raise InputError(f"to remember, it needs both the input {STATE} and the output {NEXT_STATE}")


def _check_state(shape: list[Any], batch: Any) -> None:
    has_rows = shape and (not isinstance(shape[0], int) or not isinstance(batch, int) or shape[0] == batch)
    if not has_rows or not all(isinstance(size, int) for size in shape[1:]):
        raise InputError(f"its {STATE} must have a row a match and then fixed sizes, such as (n, 64), not {shape}")
    if math.prod(shape[1:]) > MOST_STATE:
        raise InputError(f"its {STATE} has {math.prod(shape[1:]):,} numbers a match; the limit is {MOST_STATE:,}")


def _fits(declared: list[Any], shape: tuple[int, ...]) -> bool:
    """Whether a batch of that shape suits an input. A size that is not a number is free."""
    sizes = declared[1:]
    return len(sizes) == len(shape) and all(not isinstance(a, int) or a == b for a, b in zip(sizes, shape, strict=True))


def _observed(declared: list[Any], logits: list[Any], about: dict[str, str], rules: Rules) -> tuple[str, Array | None]:
    """The kind of observation, and what follows it if it was trained with `observe_rules`."""
    kinds = [one_of("observation in its metadata", about[OBSERVATION], ALL_KINDS)] if OBSERVATION in about else []
    shapes = {kind: observation_shape(rules.board, kind) for kind in kinds or ALL_KINDS}
    fitting = []
    for how in [_word(about, OBSERVE_RULES, _OBSERVING)] if OBSERVE_RULES in about else _OBSERVING:
        for kind, (first, *others) in shapes.items():
            settings = _appended(rules, kind, _OBSERVING[how])
            if _fits(declared, (first + (0 if settings is None else len(settings)), *others)):
                fitting.append((kind, settings))
    if not fitting:
        known = ", ".join(f"{kind} {['n', *shape]}" for kind, shape in shapes.items())
        raise InputError(f"it is for another board or observation: {OBSERVATION} has shape {declared}, not {known}")
    return next((each for each in fitting if _fits(logits, (action_count(rules, each[0]),))), fitting[0])


def _appended(rules: Rules, kind: str, observe_rules: bool | str) -> Array | None:
    return WithRules(rules, kind, board=observe_rules == "board").appended if observe_rules else None


def _followed_by(observations: Array, settings: Array | None) -> Array:
    if settings is None:
        return observations
    return np.concatenate([observations, np.repeat(settings[None], len(observations), axis=0)], axis=1)


def _checked(name: str, output: Any, given: dict[str, Array]) -> Array:
    masks = given[MASK]
    wanted = given[STATE].shape if name == NEXT_STATE else masks.shape if name == LOGITS else masks.shape[:1]
    if not isinstance(output, np.ndarray) or output.dtype.kind not in "biuf":
        raise InputError(f"its {name} must be a tensor of plain numbers")
    if output.shape != wanted and output.squeeze().shape != tuple(size for size in wanted if size != 1):
        hint = ": is it for another board?" * (name == LOGITS)
        raise InputError(f"its output {name} has shape {output.shape}, not {wanted}{hint}")
    if name == NEXT_STATE:
        return output.reshape(wanted).astype(given[STATE].dtype, copy=False)
    if name == LOGITS and output.dtype.kind != "f":
        raise InputError(f"its {name} are {output.dtype}, and must be floating-point numbers")
    output = output.reshape(wanted).astype(np.float32, copy=False)
    if not np.isfinite(output[masks] if name == LOGITS else output).all():
        if name != LOGITS or not np.isfinite(np.where(masks, output, -np.inf).max(axis=1)).all():
            raise InputError(f"its {name} hold a NaN or an infinity")
        return np.maximum(output, np.float32(NEVER))  # the logarithm of a probability of 0
    return output


# Trying


class Trial:
    """Positions from whole matches and every phase, to put to a policy in batches of several sizes."""

    def __init__(self, rules: Rules, observation: str, observe_rules: bool | str = False) -> None:
        games = _trial_games(rules)
        self.observations = _followed_by(games.observations(observation), _appended(rules, observation, observe_rules))
        self.masks = games.action_masks()
        if observation == "tactics":
            self.masks = np.ones((len(games), action_count(rules, observation)), bool)

    def layouts(self, remembers: bool) -> list[Array]:
        """Ways to ask, as positions by step and match. The first has them all, and then come some of its matches."""
        grid = np.arange(STEPS * LANES).reshape(STEPS, LANES)
        long = [grid.reshape(-1, 4)] * remembers
        return [grid, grid[:, :1], grid[:, -1:], grid[:, 9:6:-1], grid.reshape(1, -1), *long]

    def answers(self, policy: Policy, rows: Array) -> list[Array | None]:
        """The logits and the values, by step and match. The state of each step is handed to the next."""
        state, found = None, []
        for step in rows:
            logits, values, state = policy(self.observations[step], self.masks[step], state)
            found.append((np.array(logits, float), None if values is None else np.array(values, float).ravel()))
        return [None if each[0] is None else np.stack(each) for each in zip(*found, strict=True)]


def difference(first: Any, second: Any, masks: Array, tolerance: float) -> str:
    """How two results of `Trial.answers` differ, in words; empty if by less than that share of their size."""
    legal = [np.where(masks, each[0], -np.inf) for each in (first, second)]
    tops = [each.max(axis=-1, keepdims=True) for each in legal]
    # Only differences between logits count, and none between actions that are never played.
    one, other = (np.maximum(each - top, -50) for each, top in zip(legal, tops, strict=True))
    pairs = {LOGITS: (one, other, np.abs(one) + np.minimum(np.maximum(*map(np.abs, tops)), 50))}
    if first[1] is not None and second[1] is not None:
        pairs[VALUES] = first[1], second[1], np.abs(first[1])
    for name, (one, other, size) in pairs.items():
        if not (np.abs(one - other) <= tolerance * (1 + size)).all():
            return f"other {name}, by up to {np.abs(one - other).max():.3g}"
    return ""


def _are_probabilities(logits: Any, masks: Array) -> bool:
    """Over all the actions, or over the legal ones."""
    legal = np.where(masks, logits, 0)
    return any((each >= 0).all() and np.allclose(each.sum(axis=-1), 1, atol=0.02) for each in (logits, legal))


def trial_games(rules: Rules) -> Games:
    """STEPS * LANES unfinished matches, which hold every phase, restart and half that came up, and many scores."""
    return Games(_trial_games(rules))


@functools.lru_cache(maxsize=8)
def _trial_games(rules: Rules) -> Games:
    short = rules.replace(turns_per_half=min(rules.turns_per_half, 45))
    games, chance, rng = Games.new(short, LANES, seed=0), RandomManager(short), np.random.default_rng(0)
    games.states["score"][LANES // 2 :] = rng.integers(7, size=(LANES // 2, 2))  # random play seldom scores
    streams, seen = np.arange(LANES, dtype=np.uint64), []
    while len(rows := np.flatnonzero(~games.over)):
        seen.append(games[rows].states)
        games.step(chance.decide(games.fresh_copies(rows, streams).states), rows)
    states = rng.permutation(np.concatenate(seen))
    keys = np.stack([states[name] for name in ("phase", "restart", "half")], axis=1)
    kinds = np.unique(keys, axis=0, return_index=True)[1]
    chosen = np.resize(np.concatenate([kinds, np.arange(len(states))]), STEPS * LANES)
    return Games.wrap(rules, states[rng.permutation(chosen)])
