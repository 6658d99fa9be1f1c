#include "pipeline/notifier_state.hpp"

#include "mpi/collectives/allreduce.hpp"
#include "node/locate.hpp"
#include "pipeline/communicator.hpp"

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
void resolve(notifier_state& made, std::optional<tuning>& tuned, bool tuning_read) {
  made.family = row_for(made.choice).family;
  read_variable("HERALD_TIMEOUT", [](const char*) {
    if (!deadline::user_limit()) throw error{"expected a positive number of seconds"};
  });
  if (made.family == family::automatic) {
    read_variable("HERALD_ALGORITHM", [&](const char* text) { made.choice = parse_algorithm(text); });
  }
  made.family = row_for(made.choice).family;
  if (made.family == family::automatic && !tuning_read) {
    tuned.emplace();
    read_variable("HERALD_TUNING", [&](const char* path) { tuned = read_tuning(path); });
  }
  if (made.settings.chunk_bytes == 0 || made.settings.chunk_bytes > INT_MAX) {
    throw error{"chunk_bytes must be from 1 to " + std::to_string(INT_MAX)};
  }
}

std::string identity_of(const notifier_state& made) {
  std::string text = to_string(made.choice) + (made.choice.trusted ? " (trusted)" : "");
  if (made.settings.inline_bytes) text += " with inline_bytes " + std::to_string(*made.settings.inline_bytes);
  if (made.settings.chunk_bytes != options{}.chunk_bytes) {
    text += " with chunk_bytes " + std::to_string(made.settings.chunk_bytes);
  }
  return text;
}

task agree(communicator& home, pipeline& line, call_state& state, std::string_view fault) {
  line.begin(state, fault);
  allreduce<agreement> everyone{line.all};
  task meeting = home.hosts ? everyone.run(line.x.agreed) : locate(line.all, home.hosts, line.x.agreed);
  co_await meeting;
  if (line.x.agreed.has(agreement::fault)) co_await line.explain(state);
}

}  // namespace

std::shared_ptr<notifier_state> notifier_state::make(MPI_Comm comm, const algorithm& choice,
                                                     const options& settings, std::string fault) {
  auto made = std::make_shared<notifier_state>();
  made->home = communicator::of(comm);
  made->choice = choice;
  made->settings = settings;
  communicator& home = *made->home;

  std::optional<tuning> tuned;
  try {
    resolve(*made, tuned, home.tuning_read);
  } catch (const error& cause) {
    if (fault.empty()) fault = cause.what();
  }
  made->identity = identity_of(*made);
  made->identity_hash = hash_text(made->identity);

  const std::uint64_t checksum = tuned && !tuned->rules.empty() ? hash_text(to_string(*tuned)) >> 32 : 0;
  const bool starts_recording = !home.recorded && recording::is_wanted();
  call_state state{
      made.get(),
      {"notifier",
       {{{"checksum of the HERALD_TUNING file", checksum}, {"use of HERALD_RECORD", starts_recording}}}}};
  pipeline& line = home.begin_blocking_call();
  home.run(state, [&] { return agree(home, line, state, fault); });

  if (starts_recording) home.recorded.emplace(comm);
  if (home.recorded) made->recorded = &*home.recorded;
  if (tuned) {
    home.tuned = *std::move(tuned);
    home.tuning_read = true;
  }
  line.algorithm_of(*made);
  made->tally = {};
  made->watch.reset();
  return made;
}

}  // namespace herald::detail
