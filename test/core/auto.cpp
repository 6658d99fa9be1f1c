#include <unistd.h>

#include <array>
#include <cstdio>
#include <fstream>

#include "core/traffic.hpp"

using namespace test;

namespace {

// Each rank gets a file of its own, which HERALD_TUNING names.
class tuning_file {
 public:
  explicit tuning_file(const std::string& text) { std::ofstream{path_} << text; }
  tuning_file(const tuning_file&) = delete;
  tuning_file& operator=(const tuning_file&) = delete;
  ~tuning_file() { std::remove(path_.c_str()); }

 private:
  std::string path_ = "tuning-" + std::to_string(getpid()) + ".txt";
  variable setting_{"HERALD_TUNING", path_};
};

// As herald 0.1 writes it. Users keep such files, so this must always read.
constexpr std::string_view format_1 =
    "herald-tuning 1\nranks 8\nnodes 2\n# rule RECEIVERS BYTES ALGORITHM INLINE_BYTES\n"
    "rule 4 64 nary:2,3,4 128\nrule 8 4096 node 0\nend\n";

int count_nodes() {
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  int first = rank(node) == 0 ? 1 : 0;
  MPI_Comm_free(&node);
  MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  return first;
}

}  // namespace

TEST_CASE("auto sets up shared memory only for a communicator's second call") {
  const fresh_comm comm;
  herald::notifier n{comm};
  n.notify({});
  CHECK(n.description().starts_with("auto (nary"));
  n.notify({});
  CHECK(n.description().starts_with("auto (node"));
}

TEST_CASE("format 1 of the tuning file reads and writes, also as Windows saves it") {
  const herald::tuning wanted{8, 2, {{4, 64, "nary:2,3,4", 128}, {8, 4096, "node", 0}}};
  CHECK(herald::parse_tuning(format_1) == wanted);
  CHECK(herald::to_string(wanted) == format_1);
  std::string windows = "\xEF\xBB\xBF";
  for (const char letter : format_1) windows += letter == '\n' ? "\t\r\n\r\n" : std::string(1, letter);
  CHECK(herald::parse_tuning(windows) == wanted);
}

TEST_CASE("a damaged tuning text is refused with its line") {
  const auto failure = [](std::string_view text) { return error_of([=] { herald::parse_tuning(text); }); };
  for (std::size_t length = 0; length + 1 < format_1.size(); ++length) {
    CHECK(failure(format_1.substr(0, length)) != "no error");
  }
  const std::string head = "herald-tuning 1\nranks 2\nnodes 1\n";
  CHECK(mentions(failure("herald-tuning 2\n"), "line 1: format 2 is newer"));
  CHECK(mentions(failure(head + "rule 1 -1 nbx 0\nend\n"), "line 4: \"-1\" is not a count"));
  CHECK(mentions(failure(head + "rule 1 1 auto 0\nend\n"), "line 4: a rule cannot choose auto"));
  CHECK(mentions(failure(head + "end\nend\n"), "line 5: text after"));
}

TEST_CASE("auto follows the tuning rule that covers the previous call") {
  SKIP_UNLESS(ranks() >= 3);
  const tuning_file file{
      herald::to_string(herald::tuning{ranks(), count_nodes(), {{1, 64, "pex", 8}, {1, 4096, "nbx", 0}}})};
  const fresh_comm comm;
  herald::notifier n{comm};
  // Only rank 0 sends, so the others must learn the figures from it.
  const auto runs_after = [&](const std::vector<int>& receivers, std::size_t size) {
    const std::vector<int> own = rank() == 0 ? receivers : std::vector<int>{};
    for (int call = 0; call < 2; ++call) n.notify_payload(own, std::vector<char>(own.size() * size), size);
    return n.description();
  };
  CHECK(runs_after({1}, 64) == "auto (pex)");
  CHECK(runs_after({1}, 65) == "auto (nbx)");
  CHECK(runs_after({1, 2}, 1).starts_with("auto (node"));
  for (int seed = 0; seed < 6; ++seed) check_round(n, {.seed = seed, .most_messages = seed % 3});
}

TEST_CASE("a tuning file that is damaged, missing or different on one rank is an error on all") {
  const fresh_comm comm;
  const bool last = rank() == ranks() - 1;
  const auto construct = [&] { return error_of([&] { const herald::notifier n{comm}; }); };
  {
    const tuning_file file{std::string{last ? format_1.substr(0, 30) : format_1}};
    CHECK(mentions(construct(), on_rank(ranks() - 1) + "HERALD_TUNING=tuning-"));
  }
  {
    const variable setting{"HERALD_TUNING", "no-such-file"};
    CHECK(mentions(construct(), "rank 0: HERALD_TUNING=no-such-file: No such file"));
  }
  if (ranks() > 1) {
    const tuning_file file{herald::to_string(herald::tuning{last ? 1 : 2, 1, {{1, 1, "pex", 0}}})};
    CHECK(mentions(construct(), "HERALD_TUNING file differs"));
  }
  CHECK(construct() == "no error");
}
