"""Route, Halo and Directory."""

import numpy as np
from support import blames_last_rank, following, particle, previous, raises, rank, ranks, same, spoilt

import herald


def test_route(n):
    route = herald.Route(n, [following, herald.DROP, following])
    assert (route.size, route.arrivals) == (3, 2) and same(route.arrival_offsets, [0, 2])
    assert same(route.receivers, [following]) and same(route.senders, [previous])

    arrived = route.forward(np.array([[rank] * 3, [1, 2, 3]]).T)
    assert same(arrived, [[previous, 1], [previous, 3]])
    assert same(route.reverse(arrived), [[rank, 1], [0, 0], [rank, 3]])

    inbox = route.forwardv([1, 2, 3, rank], [0, 2, 3, 4])
    assert [values.tolist() for _, values in inbox] == [[1, 2], [previous]]
    inbox = route.reversev(inbox.values, inbox.offsets)
    assert [values.tolist() for _, values in inbox] == [[1, 2], [], [rank]]


def test_route_from_one_rank(n):
    route = herald.Route(n, range(ranks) if rank == 0 else [])
    assert same(route.forward([[to, 7] for to in range(route.size)]), [[rank, 7]])


def test_bad_route(n):
    with blames_last_rank("owner -1"):
        herald.Route(n, [spoilt(0, -1)])
    with blames_last_rank("float"):
        herald.Route(n, [spoilt(0, 0.0)])
    route = herald.Route(n, [following])
    with blames_last_rank("2 values do not make 1 items"):
        route.forward(spoilt([1], [1, 2]))
    with blames_last_rank("Python objects"):
        route.reverse(spoilt([1], [None]))
    with blames_last_rank("offsets"):
        route.forwardv([1], spoilt([0, 1], None))
    if ranks > 1:
        with blames_last_rank("dtype differs"):
            route.forward(np.zeros(1, spoilt("f8", "i8")))
        with blames_last_rank("dtype differs"):
            route.reversev(np.zeros(1, spoilt("f8", "i8")), [0, 1])


def halos(n):
    """Two owned entries, and two ghosts of the following rank's second."""
    yield herald.Halo(n, np.int64(2), [following] * 2, np.ones(2, np.uint8))
    yield herald.Halo.from_ids(n, [rank, 2**64 - 1 - rank], np.full(2, 2**64 - 1 - following, np.uint64))


def test_halo_update(n):
    for halo in halos(n):
        assert (halo.owned_count, halo.ghost_count) == (2, 2)
        assert same(halo.senders, [following]) and same(halo.receivers, [previous])
        assert same(halo.update([[0, 0], [rank, 1]]), [[following, 1]] * 2)

        particles = np.zeros(4, particle)
        particles["id"] = rank
        halo.update(particles[:2], particles[2:])
        assert same(particles["id"], [rank, rank, following, following])

        particles["position"] = rank
        halo.update(particles["position"][:2, 1], particles["position"][2:, 1])
        assert same(particles["position"][3], [rank, following, rank])

        pending = halo.start_update([0.5, rank])
        while not pending.test():
            pass
        assert same(pending.wait(), [following] * 2)


def test_halo_accumulate(n):
    halo = next(halos(n))
    for dtype in np.typecodes["AllInteger"] + "fdFD":
        ghosts = np.array([[2, 100], [5, 120]], dtype)
        for op in [np.add, np.multiply] + [np.minimum, np.maximum] * (dtype not in "FD"):
            owned = np.full((2, 4), 3, dtype)
            expected = owned.copy()
            op.at(expected[:, ::2], [1, 1], ghosts)
            halo.accumulate(ghosts, owned[:, ::2], op)
            assert same(owned, expected), (dtype, op)

    assert np.isnan(halo.accumulate([np.nan, 1], np.zeros(2), np.maximum)[1])
    assert same(halo.start_accumulate([1, 2], np.ones(2)).wait(), [1, 4])


def test_bad_halo(n):
    with blames_last_rank("owned_count"):
        herald.Halo(n, spoilt(1, "1"), [], [])
    with blames_last_rank("nobody owns id 77"):
        herald.Halo.from_ids(n, [rank], spoilt([], [77]))

    halo = herald.Halo(n, 2, [ranks - 1] * 2, [0, 1])  # So that all ranks hear from the last.
    owned, ghosts = np.zeros(2), np.zeros(2)
    for bad, cause in [
        ((owned, [0, 0]), "NumPy array"),
        ((owned, np.broadcast_to(0.0, 2)), "can be written"),
        ((owned, np.zeros(2, np.int64)), "dtype float64, not dtype int64"),
        ((owned, np.zeros(3)), "ghosts has"),
        ((owned, owned), "overlap"),
    ]:
        with blames_last_rank(cause):
            halo.update(*spoilt((owned, ghosts), bad))
    for bad, cause in [(np.zeros(4)[::2], "contiguous"), ([0, 0], "NumPy array")]:
        pending = halo.start_update(owned, spoilt(ghosts, bad))
        with blames_last_rank(cause):
            pending.wait()
    for dtype, op in [("f8", max), ("c8", np.minimum), (">f8", np.add), (particle, np.add)]:
        with raises("cannot accumulate"):
            halo.accumulate(np.zeros(2, dtype), np.zeros(2, dtype), op)

    other_dtype = np.zeros(2, spoilt("f8", "i8"))
    if rank < ranks - 1:
        with blames_last_rank("type"):
            halo.update(other_dtype)
    else:
        halo.update(other_dtype)


def test_directory(n):
    directory = herald.Directory(n, np.int32(-1))
    directory.insert([rank, 2**64 - 1], [rank, rank])
    directory.insert([], [])
    found = directory.find(np.array([following, 1000, 2**64 - 1], np.uint64))
    assert same(found, [following, -1, 0]) and found.dtype == np.int32
    directory.update([2**64 - 1], np.array([rank], np.int32))
    directory.erase([rank])
    assert same(directory.find([following, 2**64 - 1]), [-1, ranks - 1])
    assert sum(n.exchange(dict.fromkeys(range(ranks), directory.local_size)).values()) == 1

    points = herald.Directory(n, [np.inf, np.inf])
    points.insert([rank] if rank == 0 else [], [[1, 0.5]] if rank == 0 else [])
    assert same(points.find([0, 1]), [[1, 0.5], [np.inf, np.inf]])


def test_bad_directory(n):
    with blames_last_rank("Python objects"):
        herald.Directory(n, spoilt(0, None))
    if ranks > 1:
        with blames_last_rank("dtype differs"):
            herald.Directory(n, spoilt(0, 0.0))
    directory = herald.Directory(n, np.int32(-1))
    for bad, cause in [
        (np.zeros(1, np.float32), "float32"),
        ([0.5], "do not fit"),
        ([[1, 2]], "shape (2,)"),
        ([1, 2], "1 ids have 2 values"),
    ]:
        with blames_last_rank(cause):
            directory.insert([5], spoilt([1], bad))
    with blames_last_rank("ids"):
        directory.find(spoilt([5], ["5"]))
    assert same(directory.find([5]), [-1])


def test_a_halo_leaves_other_fields_alone(n):
    halo = herald.Halo(n, 1, [previous], [0])
    points = np.array([(rank, 0.5 + rank), (-1, 0.0)], [("id", "i8"), ("x", "f8")])
    some = points[["x"]]
    halo.update(some[:1], some[1:])
    assert points[1].tolist() == (-1, 0.5 + previous)
    with raises("fields"):
        halo.start_update(some[:1], some[1:]).wait()

    padded = np.zeros(2, particle)
    padded["id"][0] = rank
    assert halo.start_update(padded[:1], padded[1:]).wait()["id"] == previous


def test_an_interrupted_start_takes_its_part(n):
    class Interrupting:
        def __array__(self, *_):
            raise KeyboardInterrupt

    halo = herald.Halo(n, 1, [ranks - 1], [0])
    with spoilt(blames_last_rank("KeyboardInterrupt"), raises(kind=KeyboardInterrupt)):
        halo.start_update(spoilt([1.0], Interrupting())).wait()
    assert same(halo.update([rank]), [ranks - 1])


def test_a_list_is_not_changed_to_fit(n):
    for missing, good, bad in [
        (np.zeros((), "i4,U2"), (1, "ab"), (0.5, "ab")),
        (np.zeros((), "i4,U2"), (1, "ab"), (1, "abcd")),
        (np.zeros((), particle), (1, (0.1, 0.2, 0.3), True), (1, (0.1, None, 0.3), True)),
        (0.0, 0.1, None),
    ]:
        directory = herald.Directory(n, missing)
        directory.insert([rank], [good])
        with blames_last_rank("do not fit"):
            directory.update([rank], [spoilt(good, bad)])
