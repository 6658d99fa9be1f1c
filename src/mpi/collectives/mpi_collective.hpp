#pragma once

#include "base/bytes.hpp"
#include "mpi/requests.hpp"

namespace herald::detail {

/// Runs MPI's own non-blocking collectives, one at a time. It has a communicator to itself, so that a
/// collective which the other ranks never join harms no other.
class mpi_collective {
 public:
  /// Collective.
  explicit mpi_collective(private_comm& comm) : comm_{comm}, handle_{bare_copy_of(comm.handle)} {}
  mpi_collective(const mpi_collective&) = delete;
  mpi_collective& operator=(const mpi_collective&) = delete;
  ~mpi_collective() { check(MPI_Comm_free(&handle_), "MPI_Comm_free"); }

  /// `call(communicator, request)` starts the collective, to which this rank gives `bytes`.
  template <class Call>
  void start(const char* function, std::size_t bytes, Call call) {
    comm_.stage();
    check(call(handle_, request_.add()), function);
    ++comm_.sent->mpi_messages;
    comm_.sent->mpi_bytes += bytes;
    // Open MPI has been reported to hang when their tags wrap, after about 2^24 on one communicator.
    constexpr std::uint32_t before_renewal = 1U << 20;
    if (!simulated && ++started_ % before_renewal == 0)
      check(MPI_Comm_idup(handle_, &renewed_, request_.add()), "MPI_Comm_idup");
  }

  bool test() { return request_.test_all(comm_) && renew(); }
  task wait() {
    return until(comm_, [this] { return request_.finished(comm_) && renew(); });
  }

 private:
  bool renew() {
    if (renewed_ == MPI_COMM_NULL) return true;
    std::swap(handle_, renewed_);
    check(MPI_Comm_free(&renewed_), "MPI_Comm_free");
    return true;
  }

  private_comm& comm_;
  MPI_Comm handle_;
  MPI_Comm renewed_ = MPI_COMM_NULL;
  std::uint32_t started_ = 0;
  requests request_;
};

/// `Value` and its `merge`, as MPI's reductions take them.
template <class Value>
struct mpi_reduction {
  mpi_reduction() {
    check(MPI_Type_contiguous(sizeof(Value), MPI_BYTE, &type), "MPI_Type_contiguous");
    check(MPI_Type_commit(&type), "MPI_Type_commit");
    check(MPI_Op_create(merge, 1, &op), "MPI_Op_create");
  }
  mpi_reduction(const mpi_reduction&) = delete;
  mpi_reduction& operator=(const mpi_reduction&) = delete;
  ~mpi_reduction() {
    MPI_Op_free(&op);
    MPI_Type_free(&type);
  }

  static void merge(void* in, void* in_out, int* count, MPI_Datatype* /*type*/) {
    for (std::size_t at = 0; at < *count * sizeof(Value); at += sizeof(Value)) {
      auto total = load<Value>(static_cast<std::byte*>(in_out) + at);
      total.merge(load<Value>(static_cast<std::byte*>(in) + at));
      store(static_cast<std::byte*>(in_out) + at, total);
    }
  }

  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Op op = MPI_OP_NULL;
};

}  // namespace herald::detail
