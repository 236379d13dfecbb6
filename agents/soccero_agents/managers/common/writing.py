"""Writing features into an array."""

from soccero_gym.compiling import Array, compiled


@compiled
def on(flag: bool) -> float:
    return 1.0 if flag else 0.0


@compiled
def put(out: Array, start: int, values: tuple[float, ...]) -> None:
    for index in range(len(values)):
        out[start + index] = values[index]
