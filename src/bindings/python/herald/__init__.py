"""Sparse communication over MPI.

Each rank knows whom it sends to. herald finds out who sends to it, and delivers the data:

    notifier = herald.Notifier(comm)
    for sender, values in notifier.notify_payload(receivers, values):
        ...
"""

from herald._herald import (
    DROP,
    Directory,
    Error,
    Halo,
    Notifier,
    PendingExchange,
    Route,
    __version__,
    algorithm_names,
)
from herald._inbox import Inbox

__all__ = [
    "DROP",
    "Directory",
    "Error",
    "Halo",
    "Inbox",
    "Notifier",
    "PendingExchange",
    "Route",
    "__version__",
    "algorithm_names",
]
