import numpy as np

from soccero_gym.compiling import kernel
from soccero_gym.compiling.strips import (
    STRIP,
    add_up,
    count_from,
    from_bits,
    from_left,
    from_right,
    least,
    load,
    magnitude,
    most,
    store,
)


def calculate(strips, word):
    first, second = load(strips, 0), load(strips, 1)
    store(strips, 2, least(first, second) * 3 - most(first, -5) + (second >> 2))
    store(strips, 3, magnitude(from_left(first) - from_right(second)) * from_bits(word) + count_from(-3))
    return add_up(least(first, 7) * most(first, second))


def test_compiled_strips_equal_interpreted_ones():
    rng, compiled = np.random.default_rng(0), kernel(calculate)
    for word in (0, -1, 0x5A17, 0x7_8001):
        ours = rng.integers(-40, 40, (4, STRIP)).astype(np.int16)
        plain = ours.copy()
        assert compiled(ours, word) == calculate(plain, word)
        assert ours.tolist() == plain.tolist()
