"""Runs every test on every rank. Start it with `python -m mpi4py`, so that a failure ends the job."""

import calls
import helpers
import lifetime
from mpi4py import MPI

import herald

assert herald.algorithm_names()[-1] == "auto" and herald.__version__
for notifier in [herald.Notifier(), herald.Notifier(MPI.COMM_WORLD, "nbx")]:
    assert (notifier.rank, notifier.size) == (MPI.COMM_WORLD.rank, MPI.COMM_WORLD.size)
    for module in [calls, helpers, lifetime]:
        for name, test in vars(module).items():
            if name.startswith("test_"):
                test(notifier)
                if notifier.rank == 0:
                    print(f"{notifier.description}: {name}", flush=True)
