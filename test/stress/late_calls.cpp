// Calls at the ends of MPI's life, which need a main of their own.
//   finalize: from a static destructor, and from a callback of MPI_Finalize that was set before herald's.
//   session: with no MPI_Init at all.

#include <herald/herald.hpp>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <string_view>

namespace {

int rounds_played = 0;

void require(bool holds, const char* what) {
  if (holds) return;
  std::printf("wrong in round %d: %s\n", rounds_played, what);
  std::fflush(stdout);
  std::_Exit(1);
}

// Each of these keeps memory between calls.
void play_round(herald::notifier& n) {
  const std::array next{(n.rank() + 1) % n.size()};
  const std::array own{n.rank()};
  const std::array<std::size_t, 2> offsets{0, 1};
  const auto fifty = [](int, std::span<const int> request, std::vector<int>& reply) {
    reply.assign(50, request[0]);
  };
  require(herald::request_reply<int>(n, next, own, offsets, fifty).values()[49] == n.rank(), "request_reply");
  std::array<int, 1> from{};
  herald::permute(n, own, from, next[0]);
  require((from[0] + 1) % n.size() == n.rank(), "permute");
  require(herald::allgatherv(n, own).values().back() == n.size() - 1, "allgatherv");
  ++rounds_played;
}

std::optional<herald::notifier> early_notifier;

int on_finalize(MPI_Comm /*comm*/, int /*key*/, void* /*attribute*/, void* /*extra*/) {
  play_round(*early_notifier);
  play_round(herald::default_notifier(MPI_COMM_WORLD));
  MPI_Comm late = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &late);
  play_round(herald::default_notifier(late));
  return MPI_Comm_free(&late);
}

struct finalizer {
  ~finalizer() {
    play_round(herald::default_notifier(MPI_COMM_WORLD));
    MPI_Finalize();
    require(rounds_played == 7, "the callback has run");
    try {
      early_notifier->notify({});
      require(false, "a call after MPI_Finalize throws");
    } catch (const herald::error&) {
      std::puts("ok");
    }
  }
};

int in_session() {
#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5
  MPI_Session session = MPI_SESSION_NULL;
  MPI_Group ranks = MPI_GROUP_NULL;
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
  MPI_Group_from_session_pset(session, "mpi://WORLD", &ranks);
  MPI_Comm_create_from_group(ranks, "herald-test", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
  for (const char* name : {"auto", "rsx", "nbx:mpi"}) {
    herald::notifier n{comm, herald::parse_algorithm(name)};
    play_round(n);
  }
  MPI_Comm_free(&comm);
  MPI_Group_free(&ranks);
  return MPI_Session_finalize(&session);
#else
  std::puts("skipped: this MPI has no sessions");
  return 77;
#endif
}

}  // namespace

int main(int argc, char** argv) {
  if (std::string_view{argv[1]} == "session") return in_session();
  MPI_Init(&argc, &argv);
  static const finalizer at_exit;
  int key = MPI_KEYVAL_INVALID;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_finalize, &key, nullptr);
  MPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr);
  early_notifier.emplace(MPI_COMM_WORLD, herald::algo::rsx{});
  for (int round = 0; round < 3; ++round) play_round(herald::default_notifier(MPI_COMM_WORLD));
}
