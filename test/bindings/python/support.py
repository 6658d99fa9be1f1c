"""What the tests of the Python package share."""

import contextlib

import numpy as np
from mpi4py import MPI

import herald

comm = MPI.COMM_WORLD
rank, ranks = comm.rank, comm.size
following, previous = (rank + 1) % ranks, (rank - 1) % ranks
particle = np.dtype([("id", "i8"), ("position", "f4", 3), ("alive", "?")], align=True)


def same(array, expected):
    return array.shape == np.shape(expected) and np.array_equal(array, expected)


def spoilt(good, bad):
    """In tests of bad input, the last rank alone is at fault."""
    return bad if rank == ranks - 1 else good


@contextlib.contextmanager
def raises(*words, kind=herald.Error):
    try:
        yield
    except kind as error:
        assert all(word in str(error) for word in words), f"{words} are not in: {error}"
    else:
        raise AssertionError(f"no error with {words}")


def blames_last_rank(*words):
    return raises(f"rank {ranks - 1}", *words)
