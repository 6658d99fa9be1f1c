"""The three calls, and exchange."""

import collections
import fractions

import numpy as np
from support import blames_last_rank, following, particle, previous, raises, rank, ranks, same, spoilt


def test_receivers_of_any_kind(n):
    wide = np.array([following, -1, following])
    for receivers in [
        [following, following],
        (np.int16(following),),
        {following},
        {following: "a"}.keys(),
        iter([following]),
        range(following, following + 1),
        wide[::2],
        wide[:1].astype(np.int32),
        wide[:1].astype(np.uint8),
        wide[:1].astype(">i4"),
    ]:
        assert same(n.notify(receivers), [previous])
    assert same(n.notify([]), []) and same(n.notify(np.array([])), [])


def test_order_and_offsets(n):
    inbox = n.notify_payloadv([0, following, 0], np.arange(3) + 10 * rank, [0, 2, 2, 3])
    expected = [
        (sender, values)
        for sender in range(ranks)
        for to, values in [
            (0, [10 * sender, 10 * sender + 1]),
            ((sender + 1) % ranks, []),
            (0, [10 * sender + 2]),
        ]
        if to == rank
    ]
    assert [(sender, values.tolist()) for sender, values in inbox] == expected
    assert len(inbox) == len(expected) and inbox[-1].tolist() == expected[-1][1]
    assert same(np.diff(inbox.offsets), [len(values) for _, values in expected])
    with raises(kind=IndexError):
        inbox[len(inbox)]

    back = n.notify_payloadv(inbox.senders, inbox.values, inbox.offsets)
    assert same(back.values, np.arange(3) + 10 * rank)


def test_values_of_any_kind(n):
    def examples(owner):
        table = np.arange(24.0).reshape(4, 6) + owner
        particles = np.zeros(4, particle)
        particles["id"], particles["position"] = owner, table[:, :3]
        return [
            [owner, 2],
            [[0.5, owner], [1.5, 2.5]],
            table[0, ::3],
            table[::-2, 1::2],
            table.T[:2],
            table[:2].reshape(2, 2, 3).astype(">f4"),
            particles[::2],
            particles["position"][:2],
            np.array(["ab", str(owner)], "U3"),
            np.array([owner, 5], "M8[s]"),
        ]

    for sent, expected in zip(examples(rank), examples(previous)):
        inbox = n.notify_payload([following, following], sent)
        assert same(inbox.values, expected) and inbox.values.dtype == np.asarray(expected).dtype
        assert same(inbox.senders, [previous] * 2) and same(inbox.offsets, [0, 1, 2])


def test_an_empty_list_takes_the_type_of_the_others(n):
    sent = np.ones((1, 2), particle) if rank == 0 else []
    inbox = n.notify_payload([ranks - 1] * len(sent), sent)
    assert inbox.values.dtype == particle and inbox.values.shape == (int(rank == ranks - 1), 2)
    assert len(n.notify_payloadv([], [], [])) == 0


def test_equal_dtypes_need_not_be_made_alike(n):
    spelt_out = np.dtype({"names": ["a", "b"], "formats": ["i1", "q"], "offsets": [0, 8]})
    dtype = spoilt(np.dtype([("a", "i1"), ("b", "l")], align=True), spelt_out)
    assert len(n.notify_payload([following], np.zeros(1, dtype))) == 1


def test_differing_dtypes(n):
    for good, bad, words in [
        (np.zeros(1), np.zeros(1, np.int64), ["float64", "int64"]),
        (np.zeros(1), np.zeros(1, ">f8"), [">f8"]),
        (np.zeros(1), np.zeros(0, np.float32), ["float32"]),
        (np.zeros((1, 2, 3)), np.zeros((1, 3, 2)), ["(3, 2)"]),
        (np.zeros(1, "i4,f4"), np.zeros(1, "f4,i4"), []),
        ([0.5], [1], ["int64"]),
    ][: None if ranks > 1 else 0]:
        values = spoilt(good, bad)
        with blames_last_rank("dtype differs", *words):
            n.notify_payload([0] * len(values), values)


def test_bad_arguments(n):
    for bad, cause in [
        ([ranks], "out of range"),
        ([2**32], "4294967296"),
        (np.array([2**32]), "4294967296"),
        (np.array([2**64 - 1], np.uint64), "18446744073709551615"),
        ([2**70], "64 bits"),
        ([0.0], "float"),
        (np.array([True]), "bool"),
        (np.zeros((1, 1), int), "one dimension"),
        (None, "NoneType"),
        ((1 // 0 for _ in "x"), "ZeroDivisionError"),
    ]:
        with blames_last_rank(cause):
            n.notify(spoilt([0], bad))
    for bad, cause in [
        ([1.0, 2.0], "length of values"),
        ([object()], "Python objects"),
        (np.zeros(1, [("a", object)]), "Python objects"),
        (1.0, "array or a list"),
        (np.zeros((1, 0)), "no bytes"),
    ]:
        with blames_last_rank(cause):
            n.notify_payload([0], spoilt([1.0], bad))
    for bad in [[0], [1, 1], [0, -1], [0, 1.0]]:
        with blames_last_rank("offsets"):
            n.notify_payloadv([0], [1.0], spoilt([0, 1], bad))


def test_exchange(n):
    def message(sender):
        return {"from": sender, "ratio": fractions.Fraction(1, 3), "bulk": bytes(300_000), "none": None}

    assert n.exchange({following: message(rank)}) == {previous: message(previous)}
    everyone = n.exchange(collections.UserDict({np.int64(to): [rank] for to in reversed(range(ranks))}))
    assert list(everyone.items()) == [(sender, [sender]) for sender in range(ranks)]
    assert n.exchange({}) == {}

    array = n.exchange({following: np.full(1000, rank)})[previous]
    n.exchange({following: np.full(1000, -1)})
    assert same(array, [previous] * 1000) and array.flags.writeable


class Unpicklable:
    def __init__(self, error):
        self.error = error

    def __reduce__(self):
        raise self.error


def test_bad_exchange(n):
    for bad, cause in [
        ({0: lambda: 0}, "pickle"),
        ({0: Unpicklable(OSError("a" + "é" * 600))}, "OSError"),
        ({0: Unpicklable(OSError("ab" + "é" * 600))}, "OSError"),
        ({"0": 1}, "str"),
        ({ranks: 1}, "out of range"),
        ([1], "dict"),
    ]:
        with blames_last_rank(cause):
            n.exchange(spoilt({0: 1}, bad))
    with spoilt(blames_last_rank("KeyboardInterrupt"), raises(kind=KeyboardInterrupt)):
        n.exchange(spoilt({}, {0: Unpicklable(KeyboardInterrupt())}))


def test_only_empty_sequences(n):
    assert len(n.notify_payload([], spoilt([], bytearray())).values) == 0


def test_another_call_outweighs_another_dtype(n):
    if ranks < 3:
        return
    with blames_last_rank("the call differs"):
        n.notify([]) if rank == ranks - 1 else n.notify_payload([], [] if rank else np.empty(0, int))
