"""Translates NumPy's dtypes and ufuncs for a halo's accumulation. The compiled module calls this."""

from __future__ import annotations

from typing import Any

import numpy as np

# In the order of C's herald_type and herald_op, which count from 1.
_TYPES = ["i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f4", "f8", "c8", "c16"]
_OPERATIONS = [np.add, np.multiply, np.minimum, np.maximum]

_CODES: dict[tuple[np.dtype[Any], object], tuple[int, int]] = {
    (np.dtype(name), op): (type_code, op_code)
    for type_code, name in enumerate(_TYPES, 1)
    for op_code, op in enumerate(_OPERATIONS[:2] if name.startswith("c") else _OPERATIONS, 1)
}


def codes(dtype: np.dtype[Any], op: object) -> tuple[int, int]:
    try:
        return _CODES[dtype, op]
    except (KeyError, TypeError):
        raise TypeError(
            f"cannot accumulate dtype {dtype} with {op!r}: op must be numpy.add or numpy.multiply, "
            "or for integers and real numbers also numpy.minimum or numpy.maximum"
        ) from None
