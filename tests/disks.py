"""A disk that fills up."""

import contextlib
import errno
import os

import pytest


@contextlib.contextmanager
def files_limited_to(size):
    """The system refuses any write past that size of a file, whoever makes it."""
    resource = pytest.importorskip("resource")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@contextlib.contextmanager
def full_after(files):
    """That many of our own files reach the disk, and no more."""
    left = iter(range(files))

    def fsync(descriptor):
        if next(left, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        yield
