"""Times herald's Python package beside careful mpi4py, on inputs that change from call to call.

mpirun -n 8 python3 bench/python/compare.py
"""

from __future__ import annotations

import argparse
import statistics
from collections.abc import Callable
from typing import Any

import numpy as np
from mpi4py import MPI
from numpy.typing import NDArray

import herald

ROUNDS = 3
BATCH_SECONDS = 0.01

# Makes one call on a round's input.
Contender = Callable[[int], Any]

comm = MPI.COMM_WORLD
notifier = herald.Notifier(comm)


def receivers_in(round_: int) -> list[int]:
    """Up to four ranks, ascending."""
    return sorted((comm.rank + 1 + round_ + i) % comm.size for i in range(min(4, comm.size)))


def arrays(message_bytes: int) -> tuple[Contender, Contender]:
    """Both find the senders, and return them with the values and their offsets."""
    length = max(1, message_bytes // 8)
    receivers = [np.array(receivers_in(r), np.int32) for r in range(ROUNDS)]
    values = [np.random.default_rng([comm.rank, r]).random(length * len(receivers[r])) for r in range(ROUNDS)]
    offsets = length * np.arange(len(receivers[0]) + 1)

    def with_herald(round_: int) -> tuple[NDArray[Any], ...]:
        inbox = notifier.notify_payloadv(receivers[round_], values[round_], offsets)
        return inbox.senders, inbox.values, inbox.offsets

    # The peer is given lengths, and ascending receivers so that it need not pack. It keeps its counts, and
    # leaves the displacements to mpi4py, which is quicker at them than NumPy.
    lengths = np.diff(offsets).astype(np.int32)
    indices = [listed.astype(np.intp) for listed in receivers]
    sent, received = np.zeros(comm.size, np.int32), np.zeros(comm.size, np.int32)

    def with_mpi4py(round_: int) -> tuple[NDArray[Any], ...]:
        sent.fill(0)
        sent[indices[round_]] = lengths
        comm.Alltoall([sent, MPI.INT], [received, MPI.INT])
        counts = received.tolist()
        arrived = np.empty(sum(counts))
        comm.Alltoallv([values[round_], sent.tolist(), MPI.DOUBLE], [arrived, counts, MPI.DOUBLE])
        return received.nonzero()[0], arrived

    return with_herald, with_mpi4py


def objects(message_bytes: int) -> tuple[Contender, Contender]:
    """Both turn a dict by receiver into a dict by sender."""

    def message(to: int) -> dict[str, object]:
        return {"from": comm.rank, "cells": [to + i / 2 for i in range(max(1, message_bytes // 8))]}

    by_receiver = [{to: message(to) for to in receivers_in(r)[:2]} for r in range(ROUNDS)]

    def with_herald(round_: int) -> dict[int, Any]:
        return notifier.exchange(by_receiver[round_])

    def with_mpi4py(round_: int) -> dict[int, Any]:
        arrived = comm.alltoall(list(map(by_receiver[round_].get, range(comm.size))))
        return {sender: got for sender, got in enumerate(arrived) if got is not None}

    return with_herald, with_mpi4py


def agree(ours: Any, theirs: Any) -> bool:
    if isinstance(ours, dict):
        return bool(ours == theirs)
    return all(np.array_equal(a, b) for a, b in zip(ours, theirs))


def seconds_per_call(contender: Contender, calls: int) -> float:
    """On the slowest rank."""
    comm.Barrier()
    start = MPI.Wtime()
    for call in range(calls):
        contender(call % ROUNDS)
    return float(comm.allreduce(MPI.Wtime() - start, MPI.MAX)) / calls


def median_seconds(contenders: tuple[Contender, ...], repetitions: int) -> list[float]:
    """The contenders take turns, so that a slow spell of the machine meets them all."""
    calls = [ROUNDS * (1 + int(BATCH_SECONDS / ROUNDS / seconds_per_call(c, 3 * ROUNDS))) for c in contenders]
    turns = [list(map(seconds_per_call, contenders, calls)) for _ in range(repetitions)]
    return [statistics.median(times) for times in zip(*turns)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bytes", type=int, nargs="+", default=[8, 256, 4096, 16384, 262144, 4194304])
    parser.add_argument("--repetitions", type=int, default=9)
    settings = parser.parse_args()
    if settings.repetitions < 1:
        parser.error("--repetitions must be at least 1")

    def say(line: str) -> None:
        if comm.rank == 0:
            print(line, flush=True)

    say(f"{comm.size} ranks, {notifier.description}")
    say(f"{'':8}{'bytes a message':>16}{'herald us':>12}{'mpi4py us':>12}{'speed':>8}")
    for case in (arrays, objects):
        for message_bytes in settings.bytes:
            ours, theirs = case(message_bytes)
            is_right = [agree(ours(round_), theirs(round_)) for round_ in range(ROUNDS)]
            if not comm.allreduce(all(is_right), MPI.LAND):
                raise SystemExit(f"{case.__name__} of {message_bytes} bytes: the results differ")
            own, peer = median_seconds((ours, theirs), settings.repetitions)
            say(f"{case.__name__:8}{message_bytes:16}{own * 1e6:12.2f}{peer * 1e6:12.2f}{peer / own:7.2f}x")


if __name__ == "__main__":
    main()
