#pragma once

// Ordinary uses of PETSc that discover their senders. They know nothing of herald.

#include <petscsys.h>

#include <functional>
#include <string>
#include <vector>

namespace petsc_workloads {

/// Ends the job if a call of PETSc failed.
void require(PetscErrorCode status);

struct workload {
  std::string name;
  /// Collective. With `verify`, it also returns figures that sum up its result, the same on all ranks.
  std::function<std::vector<double>(bool verify)> run;
};

/// Each rank owns `side` by `side` points of a grid. Destroy the result before PetscFinalize.
std::vector<workload> all(MPI_Comm comm, int side);

}  // namespace petsc_workloads
