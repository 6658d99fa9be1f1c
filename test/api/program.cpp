// A random program: steps on several communicators and notifiers, with calls in flight between them.

#include "step.hpp"
#include "support/world.hpp"

#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <memory>

namespace test::api {
namespace {

std::array<char, 400> position{};  // Not a string, since a signal handler reads it.

void report_hang(int /*signal*/) {
  const std::string_view text{position.data()};
  constexpr std::string_view prefix = "no progress: ";
  const bool written = write(STDERR_FILENO, prefix.data(), prefix.size()) > 0 &&
                       write(STDERR_FILENO, text.data(), text.size()) > 0;
  sleep(written ? 2 : 0);  // Lets the other ranks say where they are.
  _exit(1);
}

const observer nobody;  // For a rank that is alone, whose exceptions leave no other waiting.

struct kept_notifier {
  herald::notifier n;
  std::string name;
  bool neighbours_only;
  kept_directory directory{herald::directory<item>{n}};
};

struct communicator {
  MPI_Comm comm = MPI_COMM_WORLD;
  std::vector<std::unique_ptr<kept_notifier>> notifiers{};
};

class program {
 public:
  program(std::uint64_t seed, std::vector<std::string> algorithms, const observer& watcher)
      : seed_{seed},
        algorithms_{std::move(algorithms)},
        watcher_{watcher},
        shared_{seed},
        own_{mix(seed, rank() + 1)} {
    // The three calls come twice as often as the rest.
    for (const auto& group : {exchanges(), exchanges(), collectives(), helpers(), helpers()}) {
      operations_.insert(operations_.end(), group.begin(), group.end());
    }
  }

  void run(int steps) {
    for (step_ = 0; step_ < steps; ++step_) {
      if (step_ % 60 == 0) replace_communicators();
      communicator& where = communicators_[shared_.below(communicators_.size())];
      if (where.notifiers.empty() || shared_.one_in(8)) add_notifier(where);
      take_step(*where.notifiers[shared_.below(where.notifiers.size())]);
      tend_flights();
    }
    free_communicators();
    for (const kept_inbox& each : inboxes_) each.expect_unchanged();
  }

 private:
  void now(const std::string& activity) const {
    std::snprintf(position.data(), position.size(), "seed %llu, step %d, rank %d of the world: %s\n",
                  static_cast<unsigned long long>(seed_), step_, rank(), activity.c_str());
    alarm(40);
  }

  void replace_communicators() {
    free_communicators();
    now("making communicators");
    communicators_.resize(2 + shared_.below(3));
    for (std::size_t i = 1; i < communicators_.size(); ++i) {
      const int colour = shared_.one_in(3) ? own_.below(2) : 0;
      const int key = shared_.one_in(2) ? own_.below(100) : 0;
      MPI_Comm_split(MPI_COMM_WORLD, colour, key, &communicators_[i].comm);
    }
  }

  void free_communicators() {
    while (!in_flight_.empty()) end_a_flight();
    now("freeing communicators");
    // No rank may block in MPI while another still waits for one of its calls.
    outcome{&watcher_}.of([] { herald::barrier(herald::default_notifier(MPI_COMM_WORLD)); });
    own_.shuffle(communicators_);
    for (communicator& each : communicators_) {
      if (own_.one_in(2)) each.notifiers.clear();
      if (each.comm != MPI_COMM_WORLD) MPI_Comm_free(&each.comm);
    }
    communicators_.clear();
  }

  void add_notifier(communicator& where) {
    std::string name = algorithms_[shared_.below(algorithms_.size())];
    const bool ring = name == "ring";
    herald::algo::superset trusted{.trusted = true};
    if (ring) {
      trusted.callback = [at = rank(where.comm), size = ranks(where.comm)](auto, auto& extra, auto& senders) {
        extra = senders = {(at + size - 1) % size, (at + 1) % size};
      };
    }
    const herald::algorithm choice = ring || name == "trusted" ? trusted : herald::parse_algorithm(name);

    herald::options settings;
    if (shared_.one_in(4)) {
      settings.inline_bytes = std::array{0, 100, 100'000}[shared_.below(3)];
      name += ", inline_bytes " + std::to_string(*settings.inline_bytes);
    }
    if (shared_.one_in(5)) {
      settings.chunk_bytes = 50'001;
      name += ", short chunks";
    }
    if (shared_.one_in(6)) {
      settings.before_stage = [late = dice{own_.next()}]() mutable {
        if (late.one_in(20)) usleep(100);
      };
      name += ", late stages";
    }
    now("making " + name);
    std::optional<herald::notifier> made;
    outcome{&watcher_}.of([&] { made.emplace(where.comm, choice, settings); });
    if (where.notifiers.size() == 3) where.notifiers.erase(where.notifiers.begin());
    where.notifiers.push_back(std::make_unique<kept_notifier>(kept_notifier{*made, name, ring}));
  }

  std::size_t draw_longest() {
    if (shared_.one_in(60)) return 250'000;  // 3 MB.
    if (shared_.one_in(12)) return 25'000;
    return std::array{0, 1, 1, 3, 3, 20, 20, 100, 400, 3000}[shared_.below(10)];
  }

  void take_step(kept_notifier& on) {
    const operation* chosen = nullptr;
    while (chosen == nullptr || (on.neighbours_only && !chosen->suits_neighbours_only)) {
      chosen = &operations_[shared_.below(operations_.size())];
    }
    const int at = on.n.rank();
    const int size = on.n.size();
    const int culprit = shared_.one_in(7) ? shared_.below(size) : -1;
    const int distance = std::min((at - culprit + size) % size, (culprit - at + size) % size);
    step next{.n = on.n,
              .rank = at,
              .size = size,
              .key = shared_.next(),
              .shared = dice{mix(shared_.next(), 1)},
              .own = dice{mix(own_.next(), 1)},
              .longest = draw_longest(),
              .neighbours_only = on.neighbours_only,
              .spoils = culprit == at,
              .spoiled = {size > 1 ? &watcher_ : &nobody, on.neighbours_only && distance > 1 ? -1 : culprit},
              .result = inboxes_[own_.below(inboxes_.size())],
              .directory = on.directory,
              .in_flight = in_flight_};
    const std::string activity = std::string{chosen->name} + " under " + on.name + ", as rank " +
                                 std::to_string(at) + " of " + std::to_string(size) + ", up to " +
                                 std::to_string(next.longest) + " items" +
                                 (culprit < 0 ? "" : ", bad input on rank " + std::to_string(culprit));
    now(activity);
    if (own_.one_in(50)) usleep(300);
    next.result.expect_unchanged();
    chosen->run(next);
    if (culprit >= 0) next.result.expect_unchanged();
    flight_names_.resize(in_flight_.size(), activity + ", from step " + std::to_string(step_));
  }

  // Each rank tests and ends its calls when it likes.
  void tend_flights() {
    if (!in_flight_.empty() && own_.one_in(2)) in_flight_[own_.below(in_flight_.size())].test();
    while (!in_flight_.empty() && own_.one_in(4)) end_a_flight();
  }

  void end_a_flight() {
    const std::size_t which = own_.below(in_flight_.size());
    now("ending " + flight_names_[which]);
    in_flight_[which].end();
    in_flight_.erase(in_flight_.begin() + which);
    flight_names_.erase(flight_names_.begin() + which);
  }

  std::uint64_t seed_;
  std::vector<std::string> algorithms_;
  const observer& watcher_;
  dice shared_;
  dice own_;
  int step_ = 0;
  std::vector<operation> operations_;
  std::vector<communicator> communicators_;
  std::array<kept_inbox, 3> inboxes_;
  std::vector<flight> in_flight_;
  std::vector<std::string> flight_names_;
};

}  // namespace

void expect(bool holds, const std::string& detail, std::source_location where) {
  if (holds) return;
  std::fprintf(stderr, "%s:%u: failed: %s\n  at %s", where.file_name(), where.line(), detail.c_str(),
               position.data());
  PMPI_Abort(MPI_COMM_WORLD, 1);
}

int run_programs(int argc, char** argv, const observer& watcher) {
  if (argc < 4) {
    std::fprintf(stderr, "usage: %s FIRST_SEED PROGRAMS STEPS [ALGORITHM...]\n", argv[0]);
    return 2;
  }
  std::vector<std::string> algorithms(argv + 4, argv + argc);
  if (algorithms.empty()) {
    algorithms = herald::algorithm_names();
    // The last two are trusted supersets: of all ranks, and of a rank's neighbours.
    algorithms.insert(algorithms.end(),
                      {"auto", "auto", "auto", "node", "nary:2,3,2", "ranges:1", "trusted", "ring"});
  }
  MPI_Init(&argc, &argv);
  std::signal(SIGALRM, report_hang);
  const std::uint64_t first = std::stoull(argv[1]);
  for (std::uint64_t seed = first; seed < first + std::stoull(argv[2]); ++seed) {
    program{seed, algorithms, watcher}.run(std::stoi(argv[3]));
  }
  MPI_Finalize();
  return 0;
}

}  // namespace test::api
