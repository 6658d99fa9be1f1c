// A PETSc program that `check` runs both as it is and with libherald-petsc preloaded. So PETSc's own
// functions confirm what these tests expect, except in the suite "drop-in".

#include "support/world.hpp"
#include "workloads.hpp"

#include <herald/notifier.hpp>

#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <map>
#include <string>
#include <vector>

namespace {

using petsc_workloads::require;
using test::rank;
using test::ranks;

// PETSc under -malloc_debug, for one test. It catches a PetscFree of other memory, and counts leaks.
class with_petsc {
 public:
  with_petsc() {
    require(PetscOptionsSetValue(nullptr, "-malloc_debug", nullptr));
    require(PetscInitializeNoArguments());
    require(PetscCommDuplicate(PETSC_COMM_WORLD, &comm, nullptr));
    CHECK(bytes_in_use() > 0);
  }
  with_petsc(const with_petsc&) = delete;
  with_petsc& operator=(const with_petsc&) = delete;
  ~with_petsc() {
    require(PetscCommDestroy(&comm));
    require(PetscFinalize());
    CHECK(bytes_in_use() == 0);
  }

  static void in_every_mode(const std::function<void()>& body) {
    for (const auto mode :
         {PETSC_BUILDTWOSIDED_ALLREDUCE, PETSC_BUILDTWOSIDED_IBARRIER, PETSC_BUILDTWOSIDED_REDSCATTER}) {
      INFO("mode ", static_cast<int>(mode));
      require(PetscCommBuildTwoSidedSetType(PETSC_COMM_WORLD, mode));
      body();
    }
  }

  MPI_Comm comm = MPI_COMM_NULL;

 private:
  static PetscLogDouble bytes_in_use() {
    PetscLogDouble bytes = 0;
    require(PetscMallocGetCurrentUsage(&bytes));
    return bytes;
  }
};

// Zero for no message. Rank 1 sends nothing, and rank 2 gets nothing.
int length(int from, int to) { return from == 1 || to == 2 ? 0 : (from + 2 * to + 1) % 4 * 1500; }

std::vector<int> lengths_from_here() {
  std::vector<int> lengths(ranks());
  for (int to = 0; to < ranks(); ++to) lengths[to] = length(rank(), to);
  return lengths;
}

std::map<int, int> lengths_to_here(int factor = 1) {
  std::map<int, int> lengths;
  for (int from = 0; from < ranks(); ++from) {
    if (length(from, rank()) != 0) lengths[from] = factor * length(from, rank());
  }
  return lengths;
}

// One call's arguments. Each receiver gets the message's length, and twice that.
struct two_sided {
  two_sided() {
    for (int to = ranks() - 1; to >= 0; --to) {
      if (length(rank(), to) == 0) continue;
      receivers.push_back(to);
      headers.insert(headers.end(), {length(rank(), to), 2 * length(rank(), to)});
    }
  }
  two_sided(const two_sided&) = delete;
  two_sided& operator=(const two_sided&) = delete;
  ~two_sided() {
    require(PetscFree(senders));
    require(PetscFree(received));
  }

  int count() const { return static_cast<int>(receivers.size()); }

  PetscErrorCode run(MPI_Comm comm, int width = 2, MPI_Datatype type = MPI_INT) {
    return PetscCommBuildTwoSided(comm, width, type, count(), receivers.data(),
                                  width == 0 ? nullptr : headers.data(), &sender_count, &senders, &received);
  }

  // The callbacks move a message of that length under the second tag, and nothing under the first.
  static PetscErrorCode send(MPI_Comm comm, const int* tags, int index, int to, void* header,
                             MPI_Request* requests, void* context) {
    auto& self = *static_cast<two_sided*>(context);
    CHECK(self.receivers.at(index) == to);
    CHECK(tags[0] != tags[1]);
    if (self.send_fails) return PETSC_ERR_USER;
    const int size = *static_cast<int*>(header);
    PMPI_Isend(self.payload.data(), size, MPI_INT, to, tags[1], comm, &requests[1]);
    return {};
  }
  static PetscErrorCode receive(MPI_Comm comm, const int* tags, int from, void* header, MPI_Request* requests,
                                void* context) {
    const int size = *static_cast<int*>(header);
    std::vector<int>& message = static_cast<two_sided*>(context)->arrived[from];
    message.resize(size);
    PMPI_Irecv(message.data(), size, MPI_INT, from, tags[1], comm, &requests[1]);
    return {};
  }
  PetscErrorCode run_with_callbacks(MPI_Comm comm) {
    return PetscCommBuildTwoSidedF(comm, 2, MPI_INT, count(), receivers.data(), headers.data(), &sender_count,
                                   &senders, &received, 2, send, receive, this);
  }

  std::map<int, int> column(int index) const {
    std::map<int, int> by_sender;
    for (int i = 0; i < sender_count; ++i)
      CHECK(by_sender.emplace(senders[i], received[2 * i + index]).second);
    return by_sender;
  }
  void check_headers() const {
    CHECK(column(0) == lengths_to_here());
    CHECK(column(1) == lengths_to_here(2));
  }

  std::vector<int> receivers;
  std::vector<int> headers;
  std::vector<int> payload = std::vector<int>(4500, rank());
  std::map<int, std::vector<int>> arrived;
  bool send_fails = false;
  int sender_count = -1;
  int* senders = nullptr;
  int* received = nullptr;
};

template <class T>
std::map<int, int> take_by_sender(int count, const int* senders, T* values) {
  std::map<int, int> by_sender;
  for (int i = 0; i < count; ++i) by_sender[senders[i]] = static_cast<int>(values[i]);
  require(PetscFree(values));
  return by_sender;
}

void gather_lengths(MPI_Comm comm) {
  const std::vector<int> lengths = lengths_from_here();
  std::vector<int> flags;
  std::vector<int> tripled;
  for (const int each : lengths) {
    flags.push_back(each != 0);
    tripled.push_back(3 * each);
  }
  const int sends = static_cast<int>(std::ranges::count(flags, 1));
  int count = -1;
  // Ranks may differ in what they pass.
  require(rank() % 2 == 0 ? PetscGatherNumberOfMessages(comm, nullptr, lengths.data(), &count)
                          : PetscGatherNumberOfMessages(comm, flags.data(), nullptr, &count));
  REQUIRE(count == static_cast<int>(lengths_to_here().size()));

  int* senders = nullptr;
  int* first = nullptr;
  int* second = nullptr;
  require(PetscGatherMessageLengths(comm, sends, count, lengths.data(), &senders, &first));
  CHECK(take_by_sender(count, senders, first) == lengths_to_here());
  require(PetscFree(senders));
  require(PetscGatherMessageLengths2(comm, sends, count, lengths.data(), tripled.data(), &senders, &first,
                                     &second));
  CHECK(take_by_sender(count, senders, first) == lengths_to_here());
  CHECK(take_by_sender(count, senders, second) == lengths_to_here(3));
  require(PetscFree(senders));
}

// The message of the error that `call` gives.
std::string error_of(const std::function<PetscErrorCode()>& call) {
  std::string text;
  const auto note = [](MPI_Comm, int, const char*, const char*, PetscErrorCode code, PetscErrorType type,
                       const char* message, void* context) {
    if (type == PETSC_ERROR_INITIAL) *static_cast<std::string*>(context) = message;
    return code;
  };
  require(PetscPushErrorHandler(note, &text));
  CHECK(static_cast<int>(call()) != 0);
  require(PetscPopErrorHandler());
  return text;
}

PetscInt minor_release = PETSC_VERSION_MINOR;

}  // namespace

// Takes the place of PETSc's, so that a test can pose as another release.
extern "C" PetscErrorCode PetscGetVersionNumber(PetscInt* major, PetscInt* minor, PetscInt*, PetscInt*) {
  *major = PETSC_VERSION_MAJOR;
  *minor = minor_release;
  return {};
}

TEST_CASE_FIXTURE(with_petsc, "PetscCommBuildTwoSided delivers each header") {
  MPI_Datatype pair = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(2, MPI_INT, &pair);
  MPI_Type_commit(&pair);
  in_every_mode([&] {
    two_sided plain;
    require(plain.run(comm));
    plain.check_headers();
    two_sided derived;
    require(derived.run(PETSC_COMM_WORLD, 1, pair));
    derived.check_headers();
  });
  MPI_Type_free(&pair);
}

TEST_CASE_FIXTURE(with_petsc, "a count of 0 needs no data") {
  in_every_mode([&] {
    two_sided call;
    require(call.run(comm, 0));
    REQUIRE(call.sender_count == static_cast<int>(lengths_to_here().size()));
    for (int i = 0; i < call.sender_count; ++i) CHECK(lengths_to_here().contains(call.senders[i]));
  });
}

TEST_CASE_FIXTURE(with_petsc, "the callbacks of PetscCommBuildTwoSidedF move the messages") {
  in_every_mode([&] {
    two_sided call;
    require(call.run_with_callbacks(PETSC_COMM_WORLD));
    call.check_headers();
    CHECK(call.arrived.size() == lengths_to_here().size());
    for (const auto& [from, size] : lengths_to_here())
      CHECK(call.arrived[from] == std::vector<int>(size, from));
  });
}

TEST_CASE_FIXTURE(with_petsc, "the numbers and lengths of messages are gathered") { gather_lengths(comm); }

TEST_CASE_FIXTURE(with_petsc, "assembly, star forests and GAMG print their results") {
  for (const auto& work : petsc_workloads::all(comm, 12)) {
    std::string line = "result of " + work.name;
    for (const double figure : work.run(true)) line += ' ' + std::to_string(static_cast<float>(figure));
    if (rank() == 0) std::puts(line.c_str());
  }
}

TEST_SUITE_BEGIN("drop-in");

TEST_CASE_FIXTURE(with_petsc, "every function and workload runs on herald, in every mode") {
  const auto calls_of = [&](const std::function<void()>& work) {
    herald::default_notifier(comm).reset_counters();
    work();
    return herald::default_notifier(comm).counters().calls;
  };
  const auto workloads = petsc_workloads::all(comm, 4);
  in_every_mode([&] {
    CHECK(calls_of([&] { require(two_sided{}.run(comm)); }) == 1);
    CHECK(calls_of([&] { require(two_sided{}.run_with_callbacks(comm)); }) == 1);
    CHECK(calls_of([&] { gather_lengths(comm); }) == 3);
    for (const auto& work : workloads) {
      INFO(work.name);
      if (work.name != "new communicator") CHECK(calls_of([&] { work.run(false); }) > 0);
    }
  });
}

TEST_CASE_FIXTURE(with_petsc, "receivers may repeat, and senders come in order") {
  two_sided call;
  call.receivers = {0, 0};
  call.headers = {rank(), 1, rank(), 2};
  require(call.run(comm));
  REQUIRE(call.sender_count == (rank() == 0 ? 2 * ranks() : 0));
  for (int i = 0; i < call.sender_count; ++i) {
    CHECK(std::array{call.senders[i], call.received[2 * i], call.received[2 * i + 1]} ==
          std::array{i / 2, i / 2, i % 2 + 1});
  }
}

TEST_CASE_FIXTURE(with_petsc, "bad input on one rank is an error on all") {
  const bool at_fault = rank() == 0;
  const auto refused = [&](const char* cause, const std::function<PetscErrorCode(two_sided&)>& use) {
    two_sided call;
    const std::string message = error_of([&] { return use(call); });
    INFO(message);
    CHECK(message.find(cause) != std::string::npos);
  };
  refused("rank 0: receiver 99", [&](two_sided& call) {
    if (at_fault) call.receivers[0] = 99;
    return call.run(comm);
  });
  refused("rank 0: count or nto is negative",
          [&](two_sided& call) { return call.run(comm, at_fault ? -1 : 2); });
  refused("differs between ranks", [&](two_sided& call) { return call.run(comm, at_fault ? 1 : 2); });
  refused("rank 0: the datatype is MPI_DATATYPE_NULL",
          [&](two_sided& call) { return call.run(comm, 2, at_fault ? MPI_DATATYPE_NULL : MPI_INT); });
  MPI_Datatype shifted = MPI_DATATYPE_NULL;
  MPI_Type_create_resized(MPI_INT, -4, 8, &shifted);
  refused("lower bound", [&](two_sided& call) { return call.run(comm, 1, shifted); });
  MPI_Type_free(&shifted);
  refused("rank 0: an array of flags or lengths is null", [&](two_sided& call) {
    const std::vector<int> lengths = lengths_from_here();
    return PetscGatherNumberOfMessages(comm, nullptr, at_fault ? nullptr : lengths.data(),
                                       &call.sender_count);
  });
  refused("nrecvs is 99", [&](two_sided& call) {
    return PetscGatherMessageLengths(comm, call.count(), 99, lengths_from_here().data(), &call.senders,
                                     &call.received);
  });
  refused("rank 0: receiver -1", [&](two_sided& call) {
    call.receivers.assign(at_fault ? 1 : 0, -1);
    return call.run_with_callbacks(comm);
  });
  refused("rank 0: the send callback failed", [&](two_sided& call) {
    call.send_fails = true;
    return call.run_with_callbacks(comm);
  });

  two_sided next;
  require(next.run_with_callbacks(comm));
  next.check_headers();
}

TEST_CASE_FIXTURE(with_petsc, "another release of PETSc is refused") {
  ++minor_release;
  const std::string message = error_of([&] { return two_sided{}.run(comm); });
  --minor_release;
  CHECK(message.starts_with("libherald-petsc was built for PETSc"));
}

TEST_SUITE_END();
