"""Views, threads, and the garbage collector."""

import ast
import gc
import pathlib
import random
import resource
import threading
import time

import numpy as np
from mpi4py import MPI
from support import comm, following, previous, raises, rank, ranks, same, spoilt

import herald

until_exit = []


def test_views_keep_their_inbox_alive(n):
    for length in [3, 100_000]:
        inbox = n.notify_payloadv([following], np.full(length, rank), [0, length])
        assert np.shares_memory(inbox.values, inbox[0]) and inbox.values.flags.writeable
        assert not inbox.offsets.flags.writeable and not inbox.senders.flags.writeable
        assert not inbox.values.flags.owndata
        values = inbox.values
        del inbox
        others = [n.notify_payloadv([following], np.full(length, -1), [0, length]) for _ in range(3)]
        assert same(values, [previous] * length) and not np.shares_memory(values, others[0].values)


def test_results_are_freed(n):
    def resident_bytes():
        return int(pathlib.Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize()

    sent = np.ones((1, 2**20))
    before = resident_bytes()
    for _ in range(32):
        assert n.notify_payload([rank], sent).values[0, -1] == 1
    assert resident_bytes() - before < 16 * sent.nbytes


def everything_on(communicator):
    n = herald.Notifier(communicator)
    halo = herald.Halo(n, 1, [following], [0])
    values = n.notify_payload([following], np.full((1, 50_000), rank)).values
    return values, [n, halo, halo.start_update([1.0]), herald.Route(n, [0]), herald.Directory(n, 0)]


def test_any_order_of_destruction(n):
    for seed in range(4):
        private = comm.Dup()
        values, objects = everything_on(private)
        random.Random(seed * ranks + rank).shuffle(objects)
        del objects[:seed]
        private.Free()
        objects.append(objects)
        del objects
        if rank % 2 == 0:
            gc.collect()
        assert same(n.notify([following]), [previous]) and same(values, [[previous] * 50_000])
    until_exit.append(everything_on(comm))


def test_a_freed_communicator(n):
    private = comm.Dup()
    notifier = herald.Notifier(private)
    private.Free()
    with raises("freed"):
        notifier.notify([])
    with raises("MPI_COMM_NULL"):
        herald.Notifier(private)
    with raises("mpi4py", kind=TypeError):
        herald.Notifier(0)
    with raises("nbz"):
        herald.Notifier(comm, spoilt("nbx", "nbz"))


def test_waiting_releases_the_gil(n):
    """Rank 0 waits for the others, and they wait for a thread of rank 0, which also drops a halo."""
    assert MPI.Query_thread() == MPI.THREAD_MULTIPLE
    garbage = everything_on(comm)[1]

    def release_the_others():
        time.sleep(0.05)
        garbage.clear()
        for to in range(1, ranks):
            comm.send("go", to)

    thread = threading.Thread(target=release_the_others if rank == 0 else None)
    thread.start()
    if rank != 0:
        comm.recv(source=0)
    assert same(n.notify([following]), [previous])
    thread.join()


def test_the_stubs_name_everything(n):
    stubs = ast.parse(pathlib.Path(herald.__file__).with_name("_herald.pyi").read_text())
    classes = {node.name: node for node in stubs.body if isinstance(node, ast.ClassDef)}
    assert {*classes, "Inbox"} == {name for name in herald.__all__ if isinstance(getattr(herald, name), type)}
    for name, node in classes.items():
        real = getattr(herald, name)
        members = {member for member in vars(real) if not member.startswith("_")}
        assert members == {f.name for f in node.body if isinstance(f, ast.FunctionDef) and f.name[0] != "_"}
        assert real.__doc__ and all(getattr(real, member).__doc__ for member in members)
