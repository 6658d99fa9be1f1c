"""The result of the payload calls. The compiled module fills it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray


class Inbox:
    """The messages that one call delivered, ordered by sender and then as each sender listed them.

    `senders` has the sender of each message, and `values` all messages end to end. Message i is
    `values[offsets[i]:offsets[i + 1]]`, or `inbox[i]`. Iteration gives (sender, message) pairs.
    All arrays are views of the memory that the messages arrived in, and keep it alive.
    """

    __slots__ = ("offsets", "senders", "values")

    senders: NDArray[np.int32]
    values: NDArray[Any]
    offsets: NDArray[np.intp]

    def __len__(self) -> int:
        return len(self.senders)

    def __getitem__(self, index: int) -> NDArray[Any]:
        i = range(len(self))[index]
        return self.values[self.offsets[i] : self.offsets[i + 1]]

    def __iter__(self) -> Iterator[tuple[int, NDArray[Any]]]:
        offsets = self.offsets.tolist()
        for sender, first, last in zip(self.senders.tolist(), offsets, offsets[1:]):
            yield sender, self.values[first:last]

    def __repr__(self) -> str:
        return f"Inbox(senders={self.senders!r}, values={self.values!r}, offsets={self.offsets!r})"
