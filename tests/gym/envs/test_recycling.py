import numpy as np
import torch

from soccero_gym.envs.batch import Recycler


def address(array):
    return array.__array_interface__["data"][0]


def test_memory_is_used_again_only_when_nothing_refers_to_it():
    new = Recycler((4, 8), np.float32)
    for keep in (lambda array: array[1, ::2], lambda array: array.view(np.uint8).T, torch.from_numpy, memoryview):
        first = new()
        where, kept = address(first), keep(first)
        del first
        other = new()
        assert address(other) != where
        del kept
        assert address(new()) == where
        del other


def test_arrays_that_are_all_kept_are_all_distinct():
    new = Recycler((3,), np.int8)
    kept = [new() for _ in range(20)]
    assert len(set(map(address, kept))) == 20
