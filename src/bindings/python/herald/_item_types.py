"""Compares the types of arrays' items, within a rank and between ranks. The compiled module calls these."""

from __future__ import annotations

import functools
import hashlib
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from herald._herald import Error, Notifier

ItemType = tuple["np.dtype[Any]", tuple[int, ...]]


def _layout(dtype: np.dtype[Any]) -> object:
    """What the bytes mean, without the details of how the dtype was made."""
    if dtype.subdtype is not None:
        return _layout(dtype.subdtype[0]), dtype.subdtype[1]
    if dtype.fields is None:
        return dtype.str
    return dtype.itemsize, [(name, _layout(dtype[name]), dtype.fields[name][1]) for name in dtype.names or ()]


@functools.lru_cache(maxsize=256)
def fingerprint(dtype: np.dtype[Any]) -> int:
    """A number that is the same on every rank for the same dtype, as Python's own hash is not."""
    if dtype.hasobject:
        raise TypeError(f"dtype {dtype} holds Python objects, which only Notifier.exchange can send")
    return int.from_bytes(hashlib.blake2b(repr(_layout(dtype)).encode(), digest_size=8).digest(), "little")


def describe(item_type: ItemType) -> str:
    dtype, shape = item_type
    return f"dtype {dtype}" + (f" in items of shape {shape}" if shape else "")


def converted(values: ArrayLike, item_type: ItemType) -> NDArray[Any]:
    """A list as an array of that type. Rounding a real number is fine; changing an integer is not."""
    dtype, shape = item_type
    array = np.asarray(values, dtype)
    if dtype.kind in "biuSU" and array.tolist() != np.asarray(values, object).tolist():
        raise ValueError(f"the values do not fit dtype {dtype}")
    return array.reshape((0, *shape)) if array.size == 0 else array


def _choose(by_rank: dict[int, ItemType]) -> ItemType | str:
    (first_rank, first), *others = by_rank.items()
    for rank, other in others:
        if (fingerprint(other[0]), other[1]) != (fingerprint(first[0]), first[1]):
            return (
                f"herald: rank {rank}: the dtype differs between ranks: "
                f"{describe(other)} here, but {describe(first)} on rank {first_rank}"
            )
    return first


def common_type(notifier: Notifier, own: ItemType | None) -> NDArray[Any]:
    """Collective. An empty array of the type of all ranks that have one, or an Error if those differ."""
    by_rank = notifier.exchange({} if own is None else {0: own})
    answers = dict.fromkeys(range(notifier.size), _choose(by_rank)) if by_rank else {}
    answer = notifier.exchange(answers)[0]
    if isinstance(answer, str):
        raise Error(answer)
    return np.empty((0, *answer[1]), answer[0])
