#include "workloads.hpp"

#include <petscksp.h>
#include <petscsf.h>

#include <array>
#include <cmath>
#include <memory>

namespace petsc_workloads {
namespace {

using figures = std::vector<double>;

template <class Object, PetscErrorCode (*destroy)(Object*)>
class owned {
 public:
  owned() = default;
  owned(const owned&) = delete;
  owned& operator=(const owned&) = delete;
  ~owned() { require(destroy(&object_)); }
  operator Object() const { return object_; }
  Object* out() { return &object_; }

 private:
  Object object_ = nullptr;
};
using vector = owned<Vec, VecDestroy>;
using matrix = owned<Mat, MatDestroy>;

// Bilinear finite elements on a periodic grid, cut into one square of points for each rank. An element
// belongs to the owner of its first corner, and so adds to rows of up to three other ranks.
class problem {
 public:
  problem(MPI_Comm comm, int side) : comm_{comm}, side_{side} {
    MPI_Comm_rank(comm, &rank_);
    MPI_Comm_size(comm, &ranks_);
    MPI_Dims_create(ranks_, 2, squares_.data());
    for (int y = 0; y < side; ++y) {
      for (int x = 0; x < side; ++x) {
        elements_.push_back({point(x, y), point(x + 1, y), point(x + 1, y + 1), point(x, y + 1)});
      }
    }
    for (int i = 0; i < side; ++i) {
      for (const PetscInt ghost : {point(-1, i), point(side, i), point(i, -1), point(i, side)}) {
        ghosts_.push_back({ghost / points(), ghost % points()});
      }
    }
    require(VecCreateMPI(comm, points(), PETSC_DETERMINE, load_.out()));
    require(MatCreateAIJ(comm, points(), points(), PETSC_DETERMINE, PETSC_DETERMINE, 9, nullptr, 9, nullptr,
                         stiffness_.out()));
    assemble_vector(false);
    assemble_matrix(false);
  }

  figures assemble_vector(bool verify) {
    require(VecSet(load_, 0));
    for (const element& corners : elements_) {
      const std::array<PetscScalar, 4> values{weight(corners[0]), 1, weight(corners[2]), -2};
      require(VecSetValues(load_, 4, corners.data(), values.data(), ADD_VALUES));
    }
    require(VecAssemblyBegin(load_));
    require(VecAssemblyEnd(load_));
    return verify ? figures{checksum(load_)} : figures{};
  }

  figures assemble_matrix(bool verify) {
    constexpr double d = 4.0625;  // A little above 4, so that the matrix is not singular.
    const std::array<PetscScalar, 16> values{d, -1, -2, -1, -1, d, -1, -2, -2, -1, d, -1, -1, -2, -1, d};
    require(MatZeroEntries(stiffness_));
    for (const element& corners : elements_) {
      require(MatSetValues(stiffness_, 4, corners.data(), 4, corners.data(), values.data(), ADD_VALUES));
    }
    require(MatAssemblyBegin(stiffness_, MAT_FINAL_ASSEMBLY));
    require(MatAssemblyEnd(stiffness_, MAT_FINAL_ASSEMBLY));
    if (!verify) return {};
    vector product;
    require(VecDuplicate(load_, product.out()));
    require(MatMult(stiffness_, load_, product));
    return {checksum(product)};
  }

  figures set_up_star_forest(bool verify) {
    owned<PetscSF, PetscSFDestroy> forest;
    require(PetscSFCreate(comm_, forest.out()));
    require(PetscSFSetGraph(forest, points(), static_cast<PetscInt>(ghosts_.size()), nullptr,
                            PETSC_COPY_VALUES, ghosts_.data(), PETSC_COPY_VALUES));
    require(PetscSFSetUp(forest));
    if (!verify) return {};
    std::vector<double> roots(points());
    std::vector<double> leaves(ghosts_.size());
    for (PetscInt i = 0; i < points(); ++i) roots[i] = static_cast<double>(rank_ * points() + i);
    require(PetscSFBcastBegin(forest, MPI_DOUBLE, roots.data(), leaves.data(), MPI_REPLACE));
    require(PetscSFBcastEnd(forest, MPI_DOUBLE, roots.data(), leaves.data(), MPI_REPLACE));
    return {checksum(leaves.data(), leaves.size())};
  }

  figures set_up_gamg(bool verify) {
    owned<KSP, KSPDestroy> solver;
    PC multigrid = nullptr;
    require(KSPCreate(comm_, solver.out()));
    require(KSPSetOperators(solver, stiffness_, stiffness_));
    require(KSPSetTolerances(solver, 1e-12, PETSC_DEFAULT, PETSC_DEFAULT, 100));
    require(KSPSetErrorIfNotConverged(solver, PETSC_TRUE));
    require(KSPGetPC(solver, &multigrid));
    require(PCSetType(multigrid, PCGAMG));
    require(KSPSetUp(solver));
    if (!verify) return {};
    vector solution;
    PetscInt iterations = 0;
    PetscInt levels = 0;
    require(VecDuplicate(load_, solution.out()));
    require(KSPSolve(solver, load_, solution));
    require(KSPGetIterationNumber(solver, &iterations));
    require(PCMGGetLevels(multigrid, &levels));
    return {checksum(solution), static_cast<double>(iterations), static_cast<double>(levels)};
  }

  // As PETSc's matrix products and submatrices begin.
  figures gather_message_lengths(bool verify) {
    std::vector<PetscMPIInt> lengths(ranks_);
    PetscMPIInt sends = 0;
    for (const PetscSFNode& ghost : ghosts_) sends += lengths[ghost.rank]++ == 0;
    PetscMPIInt receives = 0;
    PetscMPIInt* senders = nullptr;
    PetscMPIInt* received = nullptr;
    MPI_Comm inner = PetscObjectComm(reinterpret_cast<PetscObject>(Vec{load_}));
    require(PetscGatherNumberOfMessages(inner, nullptr, lengths.data(), &receives));
    require(PetscGatherMessageLengths(inner, sends, receives, lengths.data(), &senders, &received));
    double sum = 0;
    for (PetscMPIInt i = 0; i < receives; ++i) sum += (senders[i] + 1.0) * received[i];
    require(PetscFree(senders));
    require(PetscFree(received));
    return verify ? figures{checksum(&sum, 1)} : figures{};
  }

 private:
  using element = std::array<PetscInt, 4>;

  static double weight(std::size_t index) { return static_cast<double>(index * index % 13 + 1); }
  PetscInt points() const { return side_ * side_; }

  // The global index of a point, counted from this rank's corner.
  PetscInt point(int x, int y) const {
    const auto [across, down] = squares_;
    x = (rank_ % across * side_ + x + across * side_) % (across * side_);
    y = (rank_ / across * side_ + y + down * side_) % (down * side_);
    return (y / side_ * across + x / side_) * points() + y % side_ * side_ + x % side_;
  }

  template <class T>
  double checksum(const T* values, std::size_t count) const {
    double sum = 0;
    for (std::size_t i = 0; i < count; ++i) sum += weight(rank_ + i) * std::abs(values[i]);
    (MPI_Allreduce)(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, comm_);  // Not PETSc's macro.
    return sum;
  }
  double checksum(Vec of) const {
    const PetscScalar* values = nullptr;
    require(VecGetArrayRead(of, &values));
    const double sum = checksum(values, points());
    require(VecRestoreArrayRead(of, &values));
    return sum;
  }

  MPI_Comm comm_;
  int side_;
  int rank_ = 0;
  int ranks_ = 0;
  std::array<int, 2> squares_{};
  std::vector<element> elements_;
  std::vector<PetscSFNode> ghosts_;
  vector load_;
  matrix stiffness_;
};

// The drop-in's worst case: herald sets itself up for a communicator that is hardly used.
figures on_new_communicator(MPI_Comm parent, int side, bool verify) {
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_dup(parent, &comm);
  figures result = problem{comm, side}.set_up_star_forest(verify);
  MPI_Comm_free(&comm);
  return result;
}

}  // namespace

void require(PetscErrorCode status) {
  if (status != 0) MPI_Abort(MPI_COMM_WORLD, status);  // PETSc has printed the cause.
}

std::vector<workload> all(MPI_Comm comm, int side) {
  const auto grid = std::make_shared<problem>(comm, side);
  return {{"vector assembly", std::bind_front(&problem::assemble_vector, grid)},
          {"matrix assembly", std::bind_front(&problem::assemble_matrix, grid)},
          {"star-forest set-up", std::bind_front(&problem::set_up_star_forest, grid)},
          {"GAMG set-up", std::bind_front(&problem::set_up_gamg, grid)},
          {"message lengths", std::bind_front(&problem::gather_message_lengths, grid)},
          {"new communicator", std::bind_front(on_new_communicator, comm, side)}};
}

}  // namespace petsc_workloads
