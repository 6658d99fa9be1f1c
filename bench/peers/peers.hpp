#pragma once

#include <herald/harness/contender.hpp>

#include <string>
#include <vector>

namespace herald::bench {

struct peer_entry {
  std::string name;
  harness::contender_factory make;
  std::string library;  ///< Such as "PETSc 3.18.5"; empty for plain MPI.
};

/// Every peer in this build. Drop the entries and their contenders before MPI_Finalize.
std::vector<peer_entry> all_peers();

}  // namespace herald::bench
