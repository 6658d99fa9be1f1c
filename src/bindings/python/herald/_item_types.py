"""Compares the types of arrays' items, within a rank and between ranks. The compiled module calls these."""

from __future__ import annotations

import functools
import hashlib
import math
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


def hides_fields(view: NDArray[Any]) -> bool:
    """Whether an array is a view of structures whose padding may be other fields of the array beneath."""
    whole = view.base if isinstance(view.base, np.ndarray) else view
    return _used_bytes(view.dtype) * whole.itemsize < _used_bytes(whole.dtype) * view.itemsize


def _used_bytes(dtype: np.dtype[Any]) -> int:
    if dtype.subdtype is not None:
        return _used_bytes(dtype.subdtype[0]) * math.prod(dtype.subdtype[1])
    return sum(_used_bytes(dtype[name]) for name in dtype.names) if dtype.names else dtype.itemsize


def _is_faithful(array: NDArray[Any], objects: NDArray[Any]) -> bool:
    if array.dtype.names:
        return all(_is_faithful(array[name], objects[name]) for name in array.dtype.names)
    if array.dtype.kind in "biuSU":
        return bool(array.tolist() == objects.tolist())
    return all(value is not None for value in objects.flat)  # NumPy would make it NaN.


def _with_objects(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """The same structure, with Python objects in place of its numbers and strings."""
    if dtype.subdtype is not None:
        return np.dtype((_with_objects(dtype.subdtype[0]), dtype.subdtype[1]))
    if dtype.names:
        return np.dtype([(name, _with_objects(dtype[name])) for name in dtype.names])
    return np.dtype(object)


def converted(values: ArrayLike, item_type: ItemType) -> NDArray[Any]:
    """A list as an array of that type. Rounding a real number is fine; changing an integer is not."""
    dtype, shape = item_type
    array = np.asarray(values, dtype)
    if not _is_faithful(array, np.asarray(values, _with_objects(dtype))):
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
    answer = notifier.exchange(answers).get(0, (np.dtype(float), ()))  # No rank may have a type.
    if isinstance(answer, str):
        raise Error(answer)
    return np.empty((0, *answer[1]), answer[0])
