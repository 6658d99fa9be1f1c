// Supplies PETSc's discovery functions from herald. PETSc calls them through the dynamic linker, so linking
// this library first, or preloading it, is all that a program needs. HERALD_ALGORITHM picks the algorithm.

#include <herald/notifier.hpp>

#include <petscsys.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <exception>
#include <numeric>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

// PETSc's installed headers do not declare these in every release.
PETSC_EXTERN PetscLogEvent PETSC_BuildTwoSided;
PETSC_EXTERN PetscLogEvent PETSC_BuildTwoSidedF;

namespace {

using herald::detail::call;
constexpr PetscErrorCode success{};

// PETSc's macros and integers differ between its builds, and a preloaded library can meet any of them.
PetscErrorCode require_same_petsc() {
  PetscInt major = 0;
  PetscInt minor = 0;
  std::size_t integer_size = 0;
  PetscCall(PetscDataTypeGetSize(PETSC_INT, &integer_size));
  if (integer_size == sizeof(PetscInt)) PetscCall(PetscGetVersionNumber(&major, &minor, nullptr, nullptr));
  PetscCheck(major == PETSC_VERSION_MAJOR && minor == PETSC_VERSION_MINOR, PETSC_COMM_SELF, PETSC_ERR_LIB,
             "libherald-petsc was built for PETSc %d.%d with %d-bit indices, but this program uses another",
             PETSC_VERSION_MAJOR, PETSC_VERSION_MINOR, static_cast<int>(8 * sizeof(PetscInt)));
  return success;
}

// Runs a replaced function, and reports its exceptions as PETSc's errors.
template <class Body>
PetscErrorCode as_petsc_call(MPI_Comm comm, Body body) {
  try {
    return body();
  } catch (const herald::error& bad_input) {
    SETERRQ(comm, PETSC_ERR_ARG_WRONG, "%s", bad_input.what());
  } catch (const std::exception& failure) {
    // On this rank alone, so the others would wait for it.
    SETERRABORT(comm, PETSC_ERR_LIB, "herald: %s", failure.what());
    return PETSC_ERR_LIB;
  }
}

// As PETSc's own functions do, so that -log_view keeps its rows.
template <class Body>
PetscErrorCode logged(MPI_Comm comm, const PetscLogEvent& event, Body body) {
  PetscCall(require_same_petsc());
  PetscCall(PetscSysInitializePackage());  // Registers the event.
  PetscCall(PetscLogEventSync(event, comm));
  PetscCall(PetscLogEventBegin(event, nullptr, nullptr, nullptr, nullptr));
  const PetscErrorCode status = as_petsc_call(comm, body);
  PetscCall(PetscLogEventEnd(event, nullptr, nullptr, nullptr, nullptr));
  return status;
}

template <class T>
herald::inbox<T> exchange(MPI_Comm comm, const call& input) {
  herald::inbox<T> got;
  herald::detail::run(herald::default_notifier(comm), input, {.messages = &got.raw()});
  return got;
}

// Copies `from` to memory that the caller releases with PetscFree.
template <class T>
PetscErrorCode hand_over(std::span<const T> from, T** to) {
  PetscCall(PetscMalloc1(from.size(), to));
  if (!from.empty()) std::memcpy(*to, from.data(), from.size_bytes());
  return success;
}

// The arguments that all forms of PetscCommBuildTwoSided share.
struct two_sided {
  MPI_Comm comm;
  PetscMPIInt count;
  MPI_Datatype type;
  PetscMPIInt receiver_count;
  const PetscMPIInt* receivers;
  const void* data;
  PetscMPIInt* sender_count;
  PetscMPIInt** senders;
  void* received;  ///< The address of a pointer.
};

call call_for(const two_sided& arguments) {
  const auto bad = [](std::string_view cause) {
    return call{.kind = herald::detail::call_kind::payload, .fault = cause};
  };
  if (arguments.count < 0 || arguments.receiver_count < 0) return bad("count or nto is negative");
  if (arguments.receiver_count > 0 && arguments.receivers == nullptr) return bad("toranks is null");

  std::size_t width = 0;
  if (arguments.count > 0) {
    if (arguments.type == MPI_DATATYPE_NULL) return bad("the datatype is MPI_DATATYPE_NULL");
    if (arguments.receiver_count > 0 && arguments.data == nullptr) return bad("todata is null");
    MPI_Aint lower = 0;
    MPI_Aint extent = 0;
    MPI_Aint true_lower = 0;
    MPI_Aint true_extent = 0;
    MPI_Type_get_extent(arguments.type, &lower, &extent);
    MPI_Type_get_true_extent(arguments.type, &true_lower, &true_extent);
    if (lower != 0 || true_lower < 0 || true_lower + true_extent > extent) {
      return bad("the datatype has a lower bound other than 0, or data outside its extent");
    }
    width = static_cast<std::size_t>(arguments.count) * extent;
  }
  const std::span receivers{arguments.receivers, static_cast<std::size_t>(arguments.receiver_count)};
  const std::span data{static_cast<const std::byte*>(arguments.data), receivers.size() * width};
  return herald::detail::payload_call(receivers, data, width);
}

PetscErrorCode discover(const two_sided& arguments, const call& input) {
  return logged(arguments.comm, PETSC_BuildTwoSided, [&]() -> PetscErrorCode {
    const auto got = exchange<std::byte>(arguments.comm, input);
    *arguments.sender_count = static_cast<PetscMPIInt>(got.size());
    PetscCall(hand_over(got.senders(), arguments.senders));
    if (arguments.received == nullptr) return success;
    return hand_over(got.values(), static_cast<std::byte**>(arguments.received));
  });
}

// Holds the communicator on which PETSc hands out tags.
class inner_comm {
 public:
  inner_comm() = default;
  inner_comm(const inner_comm&) = delete;
  inner_comm& operator=(const inner_comm&) = delete;
  ~inner_comm() {
    if (comm != MPI_COMM_NULL) static_cast<void>(PetscCommDestroy(&comm));
  }

  MPI_Comm comm = MPI_COMM_NULL;
};

// An array of requests for PetscFree. After an error nobody waits for them, so they are let go.
class owned_requests {
 public:
  owned_requests() = default;
  owned_requests(const owned_requests&) = delete;
  owned_requests& operator=(const owned_requests&) = delete;
  ~owned_requests() {
    if (requests_ == nullptr) return;
    for (MPI_Request& request : std::span{requests_, count_}) {
      if (request != MPI_REQUEST_NULL) MPI_Request_free(&request);
    }
    static_cast<void>(PetscFree(requests_));
  }

  PetscErrorCode allocate(std::size_t count) {
    PetscCall(PetscMalloc1(count, &requests_));
    count_ = count;
    std::fill_n(requests_, count, MPI_REQUEST_NULL);
    return success;
  }
  MPI_Request* from(std::size_t index) { return requests_ + index; }
  MPI_Request* release() { return std::exchange(requests_, nullptr); }

 private:
  MPI_Request* requests_ = nullptr;
  std::size_t count_ = 0;
};

bool all_are_ranks(MPI_Comm comm, std::span<const int> receivers) {
  const int size = herald::default_notifier(comm).size();
  return std::ranges::all_of(receivers, [size](int rank) { return rank >= 0 && rank < size; });
}

// Sends entry r of each array to rank r, wherever the first array's entry is not zero.
template <class T, std::size_t arrays>
herald::inbox<T> exchange_nonzero(MPI_Comm comm, const std::array<const T*, arrays>& by_rank) {
  const bool complete = std::ranges::count(by_rank, nullptr) == 0;
  const int ranks = complete ? herald::default_notifier(comm).size() : 0;
  std::vector<int> receivers;
  std::vector<T> values;
  for (int rank = 0; rank < ranks; ++rank) {
    if (by_rank[0][rank] == 0) continue;
    receivers.push_back(rank);
    for (const T* array : by_rank) values.push_back(array[rank]);
  }
  call input = herald::detail::payload_call(receivers, values, arrays);
  if (!complete) input.fault = "an array of flags or lengths is null";
  return exchange<T>(comm, input);
}

template <class Length>
PetscErrorCode count_messages(MPI_Comm comm, const PetscMPIInt* flags, const Length* lengths,
                              PetscMPIInt* count) {
  PetscCall(require_same_petsc());
  return as_petsc_call(comm, [&] {
    // Each rank may choose between flags and lengths, so lengths become flags.
    std::vector<PetscMPIInt> derived;
    if (flags == nullptr && lengths != nullptr) {
      derived.resize(herald::default_notifier(comm).size());
      for (std::size_t rank = 0; rank < derived.size(); ++rank) derived[rank] = lengths[rank] != 0;
      flags = derived.data();
    }
    const auto got = exchange_nonzero(comm, std::array{flags});
    *count = std::reduce(got.values().begin(), got.values().end());
    return success;
  });
}

template <class Length, std::size_t arrays>
PetscErrorCode gather_lengths(MPI_Comm comm, PetscMPIInt expected,
                              const std::array<const Length*, arrays>& lengths, PetscMPIInt** senders,
                              const std::array<Length**, arrays>& received) {
  PetscCall(require_same_petsc());
  return as_petsc_call(comm, [&]() -> PetscErrorCode {
    const auto got = exchange_nonzero(comm, lengths);
    PetscCheck(std::cmp_equal(got.size(), expected), PETSC_COMM_SELF, PETSC_ERR_ARG_WRONG,
               "herald: nrecvs is %d, but %zu ranks send to this one", expected, got.size());
    PetscCall(hand_over(got.senders(), senders));
    for (std::size_t array = 0; array < arrays; ++array) {
      PetscCall(PetscMalloc1(got.size(), received[array]));
      for (std::size_t i = 0; i < got.size(); ++i) (*received[array])[i] = got[i][array];
    }
    return success;
  });
}

}  // namespace

// PETSc's own PetscCommBuildTwoSidedF calls PetscCommBuildTwoSidedFReq, and needs no replacing.
extern "C" {

PetscErrorCode PetscCommBuildTwoSided(MPI_Comm comm, PetscMPIInt count, MPI_Datatype dtype, PetscMPIInt nto,
                                      const PetscMPIInt* toranks, const void* todata, PetscMPIInt* nfrom,
                                      PetscMPIInt** fromranks, void* fromdata) {
  const two_sided arguments{comm, count, dtype, nto, toranks, todata, nfrom, fromranks, fromdata};
  return discover(arguments, call_for(arguments));
}

PetscErrorCode PetscCommBuildTwoSidedFReq(MPI_Comm comm, PetscMPIInt count, MPI_Datatype dtype,
                                          PetscMPIInt nto, const PetscMPIInt* toranks, const void* todata,
                                          PetscMPIInt* nfrom, PetscMPIInt** fromranks, void* fromdata,
                                          PetscMPIInt ntags, MPI_Request** toreqs, MPI_Request** fromreqs,
                                          PetscErrorCode (*send)(MPI_Comm, const PetscMPIInt*, PetscMPIInt,
                                                                 PetscMPIInt, void*, MPI_Request*, void*),
                                          PetscErrorCode (*recv)(MPI_Comm, const PetscMPIInt*, PetscMPIInt,
                                                                 void*, MPI_Request*, void*),
                                          void* ctx) {
  return logged(comm, PETSC_BuildTwoSidedF, [&]() -> PetscErrorCode {
    inner_comm inner;
    PetscCall(PetscCommDuplicate(comm, &inner.comm, nullptr));
    std::vector<PetscMPIInt> tags(std::max(ntags, 0));
    for (PetscMPIInt& tag : tags) PetscCall(PetscCommGetNewTag(inner.comm, &tag));

    std::byte* headers = nullptr;
    const two_sided arguments{comm, count, dtype, nto, toranks, todata, nfrom, fromranks, &headers};
    call input = call_for(arguments);
    if (ntags < 0 || send == nullptr || recv == nullptr)
      input.fault = "ntags is negative, or a callback is null";

    // The sends go first, as in PETSc's ibarrier mode, so that their data travels during the discovery.
    owned_requests sends;
    PetscCall(sends.allocate(input.receivers.size() * tags.size()));
    const bool valid = all_are_ranks(comm, input.receivers);
    for (PetscMPIInt i = 0; i < nto && valid && input.fault.empty(); ++i) {
      auto* header = const_cast<std::byte*>(input.values.data()) + i * input.width;
      if (send(inner.comm, tags.data(), i, toranks[i], header, sends.from(i * tags.size()), ctx) != success) {
        input.fault = "the send callback failed";
      }
    }
    PetscCall(discover(arguments, input));
    if (fromdata != nullptr) *static_cast<void**>(fromdata) = headers;

    owned_requests receives;
    PetscCall(receives.allocate(*nfrom * tags.size()));
    for (PetscMPIInt i = 0; i < *nfrom; ++i) {
      PetscCall(recv(inner.comm, tags.data(), (*fromranks)[i], headers + i * input.width,
                     receives.from(i * tags.size()), ctx));
    }
    *toreqs = sends.release();
    *fromreqs = receives.release();
    return success;
  });
}

PetscErrorCode PetscGatherNumberOfMessages(MPI_Comm comm, const PetscMPIInt* iflags,
                                           const PetscMPIInt* ilengths, PetscMPIInt* nrecvs) {
  return count_messages(comm, iflags, ilengths, nrecvs);
}

PetscErrorCode PetscGatherMessageLengths(MPI_Comm comm, PetscMPIInt /*nsends*/, PetscMPIInt nrecvs,
                                         const PetscMPIInt* ilengths, PetscMPIInt** onodes,
                                         PetscMPIInt** olengths) {
  return gather_lengths(comm, nrecvs, std::array{ilengths}, onodes, std::array{olengths});
}

PetscErrorCode PetscGatherMessageLengths2(MPI_Comm comm, PetscMPIInt /*nsends*/, PetscMPIInt nrecvs,
                                          const PetscMPIInt* ilengths1, const PetscMPIInt* ilengths2,
                                          PetscMPIInt** onodes, PetscMPIInt** olengths1,
                                          PetscMPIInt** olengths2) {
  return gather_lengths(comm, nrecvs, std::array{ilengths1, ilengths2}, onodes,
                        std::array{olengths1, olengths2});
}

// The same with lengths of type PetscInt. Releases that hide these two keep using their own.

PetscErrorCode PetscGatherNumberOfMessages_Private(MPI_Comm comm, const PetscMPIInt* iflags,
                                                   const PetscInt* ilengths, PetscMPIInt* nrecvs) {
  return count_messages(comm, iflags, ilengths, nrecvs);
}

PetscErrorCode PetscGatherMessageLengths_Private(MPI_Comm comm, PetscMPIInt /*nsends*/, PetscMPIInt nrecvs,
                                                 const PetscInt* ilengths, PetscMPIInt** onodes,
                                                 PetscInt** olengths) {
  return gather_lengths(comm, nrecvs, std::array{ilengths}, onodes, std::array{olengths});
}

}  // extern "C"
