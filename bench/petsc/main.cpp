// Times PETSc with and without libherald-petsc, side by side in one run. The program defines the replaced
// functions itself, and passes each call on to one library or the other.

#include "workloads.hpp"

#include <herald/harness/timing.hpp>

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace {

using petsc_workloads::require;

struct contender {
  const char* name;
  PetscBuildTwoSidedType mode;
  bool drop_in = false;
};
constexpr std::array<contender, 4> contenders{{{"allreduce", PETSC_BUILDTWOSIDED_ALLREDUCE},
                                               {"ibarrier", PETSC_BUILDTWOSIDED_IBARRIER},
                                               {"redscatter", PETSC_BUILDTWOSIDED_REDSCATTER},
                                               {"herald", PETSC_BUILDTWOSIDED_ALLREDUCE, true}}};

void* drop_in_library = nullptr;
bool use_drop_in = false;

void choose(const contender& who) {
  use_drop_in = who.drop_in;
  require(PetscCommBuildTwoSidedSetType(PETSC_COMM_WORLD, who.mode));
}

template <auto function, class... Arguments>
PetscErrorCode pass_on(const char* name, Arguments... arguments) {
  static const std::array found{dlsym(RTLD_NEXT, name), dlsym(drop_in_library, name)};
  return reinterpret_cast<decltype(function)>(found[use_drop_in])(arguments...);
}

bool same_figures(const std::vector<double>& a, const std::vector<double>& b) {
  return std::ranges::equal(a, b, [](double x, double y) { return std::abs(x - y) <= 1e-8 * std::abs(x); });
}

// Prints the workload's row, and says whether all contenders gave one result.
bool compare(const petsc_workloads::workload& work, int repetitions, bool prints) {
  std::vector<std::vector<double>> results;
  std::vector<herald::harness::batch> batches;
  for (const contender& who : contenders) {
    choose(who);
    results.push_back(work.run(true));
    if (!same_figures(results.front(), results.back())) {
      if (prints) fmt::print("{}: {} gave another result than {}\n", work.name, who.name, contenders[0].name);
      return false;
    }
    batches.emplace_back([&](std::size_t calls) {
      choose(who);
      return herald::harness::back_to_back([&] { work.run(false); })(calls);
    });
  }
  const auto timings = herald::harness::measure(
      PETSC_COMM_WORLD, batches,
      {.repetitions = repetitions, .batch_seconds = 0.02, .least_calls = 1, .warmup_calls = 1});
  if (!prints) return true;

  std::array<double, contenders.size()> us{};
  std::ranges::transform(timings, us.begin(), &herald::harness::timing::median_us);
  fmt::print("{:<20}", work.name);
  for (const double each : us) fmt::print("{:>12.1f}", each);
  fmt::print("{:>15.2f}x{:>15.2f}x\n", us.front() / us.back(),
             *std::min_element(us.begin(), us.end() - 1) / us.back());
  return true;
}

int run() {
  PetscInt side = 8;
  PetscInt repetitions = 15;
  std::array<char, 64> only{};
  require(PetscOptionsGetInt(nullptr, nullptr, "-side", &side, nullptr));
  require(PetscOptionsGetInt(nullptr, nullptr, "-repetitions", &repetitions, nullptr));
  require(PetscOptionsGetString(nullptr, nullptr, "-only", only.data(), only.size(), nullptr));
  int rank = 0;
  MPI_Comm_rank(PETSC_COMM_WORLD, &rank);
  const auto refuse = [rank](const char* cause) {
    if (rank == 0) fmt::print(stderr, "petsc-bench: {}\n", cause);
    return 2;
  };
  if (side < 3 || side > 4096) return refuse("-side must be from 3 to 4096");
  if (repetitions < 1) return refuse("-repetitions must be positive");
  drop_in_library = dlopen(HERALD_PETSC_DROP_IN, RTLD_NOW | RTLD_LOCAL);
  if (drop_in_library == nullptr) return refuse(dlerror());

  auto workloads = petsc_workloads::all(PETSC_COMM_WORLD, static_cast<int>(side));
  std::erase_if(workloads, [&](const auto& work) { return !work.name.starts_with(only.data()); });
  if (workloads.empty()) return refuse("-only is not the start of any workload's name");
  if (rank == 0) {
    fmt::print("{:<20}", "microseconds");
    for (const contender& who : contenders) fmt::print("{:>12}", who.name);
    fmt::print("{:>16}{:>16}\n", "over allreduce", "over fastest");
  }
  bool agreed = true;
  for (const auto& work : workloads) agreed &= compare(work, static_cast<int>(repetitions), rank == 0);
  return agreed ? 0 : 1;
}

}  // namespace

#define PASS_ON(function, ...) return pass_on<function>(#function, __VA_ARGS__)

extern "C" {

using count = PetscMPIInt;

PetscErrorCode PetscCommBuildTwoSided(MPI_Comm comm, count n, MPI_Datatype type, count nto, const count* to,
                                      const void* data, count* nfrom, count** from, void* got) {
  PASS_ON(PetscCommBuildTwoSided, comm, n, type, nto, to, data, nfrom, from, got);
}
PetscErrorCode PetscCommBuildTwoSidedFReq(
    MPI_Comm comm, count n, MPI_Datatype type, count nto, const count* to, const void* data, count* nfrom,
    count** from, void* got, count tags, MPI_Request** sends, MPI_Request** receives,
    PetscErrorCode (*send)(MPI_Comm, const count*, count, count, void*, MPI_Request*, void*),
    PetscErrorCode (*recv)(MPI_Comm, const count*, count, void*, MPI_Request*, void*), void* ctx) {
  PASS_ON(PetscCommBuildTwoSidedFReq, comm, n, type, nto, to, data, nfrom, from, got, tags, sends, receives,
          send, recv, ctx);
}
PetscErrorCode PetscGatherNumberOfMessages(MPI_Comm comm, const count* flags, const count* lengths,
                                           count* n) {
  PASS_ON(PetscGatherNumberOfMessages, comm, flags, lengths, n);
}
PetscErrorCode PetscGatherMessageLengths(MPI_Comm comm, count nto, count nfrom, const count* lengths,
                                         count** from, count** got) {
  PASS_ON(PetscGatherMessageLengths, comm, nto, nfrom, lengths, from, got);
}
PetscErrorCode PetscGatherMessageLengths2(MPI_Comm comm, count nto, count nfrom, const count* lengths1,
                                          const count* lengths2, count** from, count** got1, count** got2) {
  PASS_ON(PetscGatherMessageLengths2, comm, nto, nfrom, lengths1, lengths2, from, got1, got2);
}
PetscErrorCode PetscGatherNumberOfMessages_Private(MPI_Comm comm, const count* flags, const PetscInt* lengths,
                                                   count* n) {
  PASS_ON(PetscGatherNumberOfMessages_Private, comm, flags, lengths, n);
}
PetscErrorCode PetscGatherMessageLengths_Private(MPI_Comm comm, count nto, count nfrom,
                                                 const PetscInt* lengths, count** from, PetscInt** got) {
  PASS_ON(PetscGatherMessageLengths_Private, comm, nto, nfrom, lengths, from, got);
}

}  // extern "C"

int main(int argc, char** argv) {
  require(PetscInitialize(&argc, &argv, nullptr,
                          "Times PETSc with and without libherald-petsc.\n"
                          "  -side N         each rank owns N by N points (8)\n"
                          "  -repetitions N  batches for each contender (15)\n"
                          "  -only NAME      the workloads whose names start so\n"));
  const int status = run();
  require(PetscFinalize());
  return status;
}
