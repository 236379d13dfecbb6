"""From a user's seed to the counter of a random stream."""

import hashlib
import secrets

from soccero_gym.errors import whole_number


def checked_seed(seed: int | None) -> int:
    """The seed, or an unpredictable one in place of None."""
    return secrets.randbits(63) if seed is None else whole_number("seed", seed, 0)


def stream_from(seed: int, purpose: str) -> int:
    """A 64-bit counter. Neighbouring seeds and different purposes give unrelated streams."""
    return int.from_bytes(hashlib.blake2b(f"{purpose}:{seed:x}".encode(), digest_size=8).digest(), "little")
