"""A ring of cells, dealt out like cards, moves to a partition in blocks.

Each cell then reads its right neighbour, which for the last of a block is a ghost.
"""

import numpy as np
from mpi4py import MPI

import herald

CELLS = 8  # On each rank.

n = herald.Notifier(MPI.COMM_WORLD)
cells = np.zeros(CELLS, [("id", np.int64), ("height", np.float64)])
cells["id"] = n.rank + n.size * np.arange(CELLS)
cells["height"] = cells["id"] / 2

cells = herald.Route(n, cells["id"] // CELLS).forward(cells)

ghost_id = (n.rank + 1) % n.size * CELLS
halo = herald.Halo.from_ids(n, cells["id"], [ghost_id])
(height,) = halo.update(cells["height"])
assert height == ghost_id / 2

for rank, report in n.exchange({0: f"the cell to the right has height {height}"}).items():
    print(f"rank {rank}: {report}")
