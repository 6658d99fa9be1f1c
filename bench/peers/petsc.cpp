// PetscCommBuildTwoSided in its three modes. It carries fixed payloads; the others follow point-to-point.

#include "peers/peer.hpp"

#include <fmt/core.h>
#include <petscsys.h>

#include <stdexcept>

namespace herald::bench {
namespace {

void require(PetscErrorCode status) {
  if (status != 0) throw std::runtime_error{"PETSc failed with code " + std::to_string(status)};
}

// PETSc starts with the first of its peers, and ends when they and their entries are gone.
class session {
 public:
  session() = default;
  session(const session&) = delete;
  session& operator=(const session&) = delete;
  ~session() {
    if (started_) PetscFinalize();
  }

  void start() {
    if (std::exchange(started_, true)) return;
    require(PetscOptionsSetValue(nullptr, "-no_signal_handler", nullptr));
    require(PetscInitializeNoArguments());
  }

 private:
  bool started_ = false;
};

class two_sided final : public peer {
 public:
  two_sided(const std::string& name, MPI_Comm communicator, std::shared_ptr<session> petsc,
            PetscBuildTwoSidedType mode)
      : peer{name, communicator}, petsc_{std::move(petsc)}, mode_{mode} {
    petsc_->start();
    // Without this reference, PETSc would duplicate the communicator in every call.
    require(PetscCommDuplicate(comm, &inner_, nullptr));
  }
  two_sided(const two_sided&) = delete;
  two_sided& operator=(const two_sided&) = delete;
  ~two_sided() override { PetscCommDestroy(&inner_); }

  static std::string library() {
    return fmt::format("PETSc {}.{}.{}", PETSC_VERSION_MAJOR, PETSC_VERSION_MINOR, PETSC_VERSION_SUBMINOR);
  }
  std::string description() const override { return library(); }
  std::optional<std::size_t> inline_bytes() const override { return carries_payload_ ? staging_limit : 0; }

  void exchange(const request& in, response& out) override {
    carries_payload_ = true;
    if (in.asked.kind == api::payloadv || in.longest_bytes > staging_limit) {
      notify_then_receive(in, out);
      carries_payload_ = in.asked.kind != api::payloadv;
      return;
    }
    const std::size_t width = in.asked.bytes;
    int count = 0;
    int* senders = nullptr;
    std::byte* data = nullptr;
    require(PetscCommBuildTwoSidedSetType(inner_, mode_));
    require(PetscCommBuildTwoSided(inner_, static_cast<int>(width), MPI_BYTE,
                                   static_cast<int>(in.receivers.size()), in.receivers.data(),
                                   in.values.data(), &count, &senders, &data));
    for (int i = 0; i < count; ++i) arrivals.push_back({senders[i], width, data + i * width});
    deliver_arrivals(in.asked.kind, out);
    require(PetscFree(senders));
    require(PetscFree(data));
  }

 private:
  std::shared_ptr<session> petsc_;
  PetscBuildTwoSidedType mode_;
  bool carries_payload_ = true;  // In the kind of call that came last.
  MPI_Comm inner_ = MPI_COMM_NULL;
};

}  // namespace

void add_petsc_peers(std::vector<peer_entry>& peers) {
  static std::weak_ptr<session> running;
  std::shared_ptr<session> petsc = running.lock();
  if (!petsc) running = petsc = std::make_shared<session>();
  peers.push_back(entry_for<two_sided>("petsc-allreduce", petsc, PETSC_BUILDTWOSIDED_ALLREDUCE));
  peers.push_back(entry_for<two_sided>("petsc-ibarrier", petsc, PETSC_BUILDTWOSIDED_IBARRIER));
  peers.push_back(entry_for<two_sided>("petsc-redscatter", petsc, PETSC_BUILDTWOSIDED_REDSCATTER));
}

}  // namespace herald::bench
