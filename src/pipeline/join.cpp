#include "pipeline/join.hpp"

#include "mpi/allreduce.hpp"

#include <array>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <system_error>

namespace herald::detail {
namespace {

// Runs `read` on an environment variable that is set and not empty, and names the variable in its errors.
template <class Read>
void read_variable(const std::string& name, Read read) {
  const char* value = std::getenv(name.c_str());
  try {
    if (value != nullptr && *value != '\0') read(value);
  } catch (const error& cause) {
    throw error{name + "=" + value + ": " + cause.what()};
  }
}

tuning read_tuning(const char* path) {
  constexpr std::size_t longest = std::size_t{64} << 10;
  std::FILE* file = std::fopen(path, "rb");
  if (file == nullptr) throw error{std::generic_category().message(errno)};
  std::string text(longest + 1, '\0');
  text.resize(std::fread(text.data(), 1, text.size(), file));
  const int failure = std::ferror(file) != 0 ? errno : 0;
  std::fclose(file);
  if (failure != 0) throw error{std::generic_category().message(failure)};
  if (text.size() > longest) throw error{"a tuning file has at most " + std::to_string(longest) + " bytes"};
  return parse_tuning(text);
}

// Throws on this rank alone.
void resolve(profile& made, std::optional<tuning>& tuned, bool tuning_read) {
  validate(made.choice);
  if (made.choice.name == "auto") {
    read_variable("HERALD_ALGORITHM", [&](const char* text) { made.choice = parse_algorithm(text); });
  }
  if (made.choice.name == "auto" && !tuning_read) {
    tuned.emplace();
    read_variable("HERALD_TUNING", [&](const char* path) { tuned = read_tuning(path); });
  }
  if (made.settings.chunk_bytes == 0 || made.settings.chunk_bytes > INT_MAX) {
    throw error{"chunk_bytes must be from 1 to " + std::to_string(INT_MAX)};
  }
}

std::string identity_of(const profile& made) {
  std::string text = to_string(made.choice) + (made.choice.trusted ? " (trusted)" : "");
  if (made.settings.inline_bytes) text += " with inline_bytes " + std::to_string(*made.settings.inline_bytes);
  if (made.settings.chunk_bytes != options{}.chunk_bytes) {
    text += " with chunk_bytes " + std::to_string(made.settings.chunk_bytes);
  }
  return text;
}

struct proposal {
  verdict agreed;
  std::uint64_t id = 0;

  void merge(const proposal& other) {
    agreed.merge(other.agreed);
    id = std::max(id, other.id);
  }
};

// No other communicator's ranks can propose the same.
std::uint64_t unique_id() {
  static std::atomic<std::uint32_t> made = 0;
  int world_rank = 0;
  check(MPI_Comm_rank(MPI_COMM_WORLD, &world_rank), "MPI_Comm_rank");
  return std::uint64_t{++made} << 32 | static_cast<std::uint32_t>(world_rank);
}

task agree(engine& core, job& work, std::string_view fault, std::uint64_t& id) {
  core.begin(work, fault);
  core.stalls.stand_down();
  proposal mine{core.call.agreed, unique_id()};
  allreduce<proposal> all;
  co_await all.run(core.control, mine);
  id = mine.id;
  if (mine.agreed.has(verdict::fault)) co_await core.explain(work);
}

}  // namespace

std::shared_ptr<notifier_state> join(MPI_Comm comm, const algorithm& choice, const options& settings) {
  auto made = std::make_shared<notifier_state>();
  made->home = context_of(comm);
  made->choice = choice;
  made->settings = settings;
  context& home = *made->home;

  std::string fault;
  std::optional<tuning> tuned;
  try {
    resolve(*made, tuned, home.tuning_read);
  } catch (const error& cause) {
    fault = cause.what();
  }
  made->identity = identity_of(*made);
  made->identity_hash = hash_text(made->identity);

  const std::uint64_t checksum = tuned && !tuned->rules.empty() ? hash_text(to_string(*tuned)) >> 32 : 0;
  job work{made.get(), {"notifier", {{{"checksum of the HERALD_TUNING file", checksum}}}}};
  engine& core = home.acquire();
  home.run(work, [&] { return agree(core, work, fault, home.id); });

  if (tuned) {
    core.routers.tuned = *std::move(tuned);
    home.tuning_read = true;
  }
  if (!home.first_identity) home.first_identity = made->identity_hash;
  if (home.first_identity != made->identity_hash) core.stalls.arm();
  made->chosen(core).prepare();
  made->tally = {};
  made->watch.reset();
  return made;
}

}  // namespace herald::detail
