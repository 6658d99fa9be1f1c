// The program of docs/tutorial.md: heat spreads on a ring of cells, which split where a source passes.
//
//   adaptive [nbx | notify | outbox | route]
//
// The argument picks the way to migrate the cells. Without one, the program runs each way, and checks its
// result against a run on one rank.

#include <herald/herald.hpp>

#include <algorithm>
#include <cstdio>
#include <functional>
#include <map>
#include <numeric>
#include <string>
#include <vector>

namespace {

struct cell {
  long start;
  long width;
  double temperature;
  bool operator==(const cell&) const = default;
};
using cells = std::vector<cell>;

constexpr long circumference = 1 << 20;
constexpr long first_width = circumference / 64;
constexpr int steps = 32;
constexpr int sweeps = 4;

std::map<int, cells> by_owner(const cells& mine, const std::vector<int>& owners) {
  std::map<int, cells> outgoing;
  for (std::size_t i = 0; i < mine.size(); ++i) outgoing[owners[i]].push_back(mine[i]);
  return outgoing;
}

int bytes_in(const cells& list) { return static_cast<int>(list.size() * sizeof(cell)); }

// Receives the message that a probe has found.
void receive(const MPI_Status& found, MPI_Comm comm, cells& arrived) {
  int bytes = 0;
  MPI_Get_count(&found, MPI_BYTE, &bytes);
  arrived.resize(arrived.size() + bytes / sizeof(cell));
  MPI_Recv(arrived.data() + arrived.size() - bytes / sizeof(cell), bytes, MPI_BYTE, found.MPI_SOURCE,
           found.MPI_TAG, comm, MPI_STATUS_IGNORE);
}

cells migrate_by_nbx(herald::notifier& n, const cells& mine, const std::vector<int>& owners) {
  MPI_Comm comm = n.comm();
  static int tag = 0;
  tag = 1 - tag;  // A fast rank may be sending for the next call already.
  const std::map<int, cells> outgoing = by_owner(mine, owners);
  std::vector<MPI_Request> sends;
  for (const auto& [owner, list] : outgoing) {
    MPI_Issend(list.data(), bytes_in(list), MPI_BYTE, owner, tag, comm, &sends.emplace_back());
  }
  cells arrived;
  MPI_Request barrier = MPI_REQUEST_NULL;
  for (int sent = 0, done = 0; !done;) {
    int waiting = 0;
    MPI_Status found;
    MPI_Iprobe(MPI_ANY_SOURCE, tag, comm, &waiting, &found);
    if (waiting) receive(found, comm, arrived);
    if (sent) {
      MPI_Test(&barrier, &done, MPI_STATUS_IGNORE);
    } else {
      MPI_Testall(static_cast<int>(sends.size()), sends.data(), &sent, MPI_STATUSES_IGNORE);
      if (sent) MPI_Ibarrier(comm, &barrier);
    }
  }
  std::ranges::sort(arrived, {}, &cell::start);  // They came in any order.
  return arrived;
}

cells migrate_by_notify(herald::notifier& n, const cells& mine, const std::vector<int>& owners) {
  constexpr int tag = 2;
  const std::map<int, cells> outgoing = by_owner(mine, owners);
  std::vector<MPI_Request> sends;
  for (const auto& [owner, list] : outgoing) {
    MPI_Isend(list.data(), bytes_in(list), MPI_BYTE, owner, tag, n.comm(), &sends.emplace_back());
  }
  cells arrived;
  for (const int sender : n.notify(owners)) {
    MPI_Status found;
    MPI_Probe(sender, tag, n.comm(), &found);
    receive(found, n.comm(), arrived);
  }
  MPI_Waitall(static_cast<int>(sends.size()), sends.data(), MPI_STATUSES_IGNORE);
  return arrived;
}

cells migrate_by_outbox(herald::notifier& n, const cells& mine, const std::vector<int>& owners) {
  herald::outbox<cell> outgoing;
  for (std::size_t i = 0; i < mine.size(); ++i) outgoing.push(owners[i], mine[i]);
  const herald::inbox<cell> arrived = outgoing.send(n);
  return {arrived.values().begin(), arrived.values().end()};
}

cells migrate_by_route(herald::notifier& n, const cells& mine, const std::vector<int>& owners) {
  const herald::route to_owners{n, owners};
  return to_owners.forward(mine);
}

using migration = cells (*)(herald::notifier&, const cells&, const std::vector<int>&);

// Heats and splits the cells near the source.
cells refine(const cells& mine, int step) {
  const long source = step * first_width / 3;
  cells refined;
  for (const cell& one : mine) {
    if (one.width > first_width / 64 && std::abs(one.start - source) < first_width) {
      refined.push_back({one.start, one.width / 2, one.temperature + 1});
      refined.push_back({one.start + one.width / 2, one.width / 2, one.temperature + 1});
    } else {
      refined.push_back(one);
    }
  }
  return refined;
}

// The cells are numbered around the ring.
struct numbering {
  std::vector<long> ids;  ///< Of this rank's cells.
  long total;
};

numbering number(herald::notifier& n, const cells& mine) {
  const auto count = static_cast<long>(mine.size());
  std::vector<long> ids(count);
  std::iota(ids.begin(), ids.end(), herald::exscan(n, count, std::plus{}));
  return {ids, herald::allreduce(n, count, std::plus{})};
}

void diffuse(herald::notifier& n, cells& mine) {
  const auto [ids, total] = number(n, mine);
  std::vector<long> ghost_ids;
  if (!ids.empty()) ghost_ids = {(ids.front() + total - 1) % total, (ids.back() + 1) % total};
  const auto halo = herald::halo::from_ids(n, ids, ghost_ids);

  cells ghosts(ghost_ids.size());
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    halo.update(mine, ghosts);
    const cells old = mine;
    for (std::size_t i = 0; i < old.size(); ++i) {
      const cell& left = i > 0 ? old[i - 1] : ghosts[0];
      const cell& right = i + 1 < old.size() ? old[i + 1] : ghosts[1];
      mine[i].temperature = (left.temperature + 2 * old[i].temperature + right.temperature) / 4;
    }
  }
}

// Returns the whole ring, on every rank.
cells simulate(MPI_Comm comm, migration migrate) {
  herald::notifier n{comm};
  cells mine;
  for (long start = 0; n.rank() == 0 && start < circumference; start += first_width) {
    mine.push_back({start, first_width, 0});
  }

  for (int step = 0; step < steps; ++step) {
    mine = refine(mine, step);
    const auto [ids, total] = number(n, mine);
    std::vector<int> owners(ids.size());
    for (std::size_t i = 0; i < ids.size(); ++i) owners[i] = static_cast<int>(ids[i] * n.size() / total);
    mine = migrate(n, mine, owners);
    diffuse(n, mine);
  }

  const herald::inbox<cell> ring = herald::allgatherv(n, mine);
  return {ring.values().begin(), ring.values().end()};
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, migration> migrations{{"nbx", migrate_by_nbx},
                                                    {"notify", migrate_by_notify},
                                                    {"outbox", migrate_by_outbox},
                                                    {"route", migrate_by_route}};
  if (argc > 2 || (argc == 2 && !migrations.contains(argv[1]))) {
    std::fputs("usage: adaptive [nbx | notify | outbox | route]\n", stderr);
    return 2;
  }

  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  bool all_right = true;
  if (argc == 2) {
    const cells ring = simulate(MPI_COMM_WORLD, migrations.at(argv[1]));
    if (rank == 0) std::printf("%zu cells\n", ring.size());
  } else {
    const cells serial = simulate(MPI_COMM_SELF, migrate_by_nbx);
    for (const auto& [name, migrate] : migrations) {
      const bool right = simulate(MPI_COMM_WORLD, migrate) == serial;
      if (rank == 0)
        std::printf("%s: %zu cells, %s\n", name.c_str(), serial.size(), right ? "right" : "WRONG");
      all_right &= right;
    }
  }
  MPI_Finalize();
  return all_right ? 0 : 1;
}
