#pragma once

// Ghost exchanges of doubles, as codes without herald make them.

#include <mpi.h>

#include <functional>
#include <string>
#include <vector>

namespace herald::bench::layers {

/// A rank's ghosts. It has equally many of each neighbour's entries, and each neighbour as many of its own.
struct ghost_plan {
  MPI_Comm comm;
  int owned_count;
  int each;                     ///< Entries in one message.
  std::vector<int> neighbours;  ///< Ascending.
  std::vector<int> shared;      ///< The owned entries that the neighbours copy, message by message.
  std::vector<int> places;      ///< The ghosts likewise. Empty if they lie in that order.
  std::vector<int> owners;      ///< Of each ghost.
  std::vector<int> indices;     ///< Of each ghost, on its owner.
};

/// Copies `owned` to `ghosts`, or adds `ghosts` to `owned`. `ghosts` is the same array in every call.
using ghost_exchange = std::function<void(double* owned)>;

struct ghost_peer {
  std::string name;
  ghost_exchange exchange;  ///< Empty if the peer was not built.
};

std::vector<ghost_peer> ghost_peers(const ghost_plan& plan, double* ghosts, bool accumulates);

/// Empty without PETSc.
ghost_exchange set_up_star_forest_and_update(const ghost_plan& plan, double* ghosts);

}  // namespace herald::bench::layers
