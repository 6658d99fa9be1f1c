#include "harness/saved_case.hpp"

#include <herald/error.hpp>

#include "harness/text.hpp"
#include "harness/world.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <map>
#include <sstream>

namespace herald::harness {
namespace {

constexpr std::string_view signature = "herald case 1";
constexpr std::uint64_t most_rounds = 10'000'000;  // All are held at once when they are timed.

std::string to_text(const saved_case& listed) {
  std::string text =
      fmt::format("{}\nranks {}\ncall {} {}\nrounds {} {}\n", signature, listed.ranks,
                  to_string(listed.asked.kind), listed.asked.bytes, listed.first_round, listed.rounds);
  for (const envelope& each : listed.envelopes) {
    text += fmt::format("send {} {} {} {}\n", each.round, each.sender, each.receiver, each.bytes);
  }
  return text;
}

class case_reader {
 public:
  case_reader(const std::string& text, std::string path) : lines_{text}, path_{std::move(path)} {}

  saved_case read(int ranks) {
    saved_case listed;
    require(next_line() && line_.starts_with(signature), "this is not a case that herald saved");
    next_line();
    fields("ranks", listed.ranks);
    require(listed.ranks == ranks, fmt::format("the case needs {} ranks, not {}", listed.ranks, ranks));
    next_line();
    std::string kind;
    fields("call", kind, listed.asked.bytes);
    require(kind == "notify" || kind == "payload" || kind == "payloadv", "unknown call");
    listed.asked.kind = parse_api(kind);
    require(listed.asked.bytes <= (kind == "notify" ? 0 : largest_size), "impossible size");
    next_line();
    fields("rounds", listed.first_round, listed.rounds);
    require(listed.rounds != 0 && listed.first_round >> 62 == 0, "impossible rounds");
    require(listed.rounds <= most_rounds, fmt::format("a case has at most {} rounds", most_rounds));
    while (next_line()) {
      envelope& each = listed.envelopes.emplace_back();
      fields("send", each.round, each.sender, each.receiver, each.bytes);
      require(each.round - listed.first_round < listed.rounds, "the round is out of range");
      require(each.sender >= 0 && each.sender < ranks && each.receiver >= 0 && each.receiver < ranks,
              "a rank is out of range");
    }
    return listed;
  }

 private:
  bool next_line() {
    do {
      ++number_;
      line_.clear();
      if (!std::getline(lines_, line_)) return false;
    } while (line_.find_first_not_of(" \t\r") == std::string::npos);
    return true;
  }

  template <class... Values>
  void fields(const char* keyword, Values&... values) {
    std::istringstream words{line_};
    std::string word;
    const bool complete = words >> word && word == keyword && (words >> ... >> values);
    require(complete && !(words >> word),
            fmt::format("expected '{}' and {} values", keyword, sizeof...(values)));
  }

  void require(bool condition, std::string_view cause) const {
    if (!condition) throw error{fmt::format("{}:{}: {}", path_, number_, cause)};
  }

  std::istringstream lines_;
  std::string path_;
  std::string line_;
  int number_ = 0;
};

}  // namespace

pattern as_pattern(saved_case listed, std::string name) {
  pattern made{.name = std::move(name),
               .own_calls = {listed.asked},
               .first_round = listed.first_round,
               .rounds = listed.rounds};
  std::map<std::pair<std::uint64_t, int>, messages> by_round_and_sender;
  for (const envelope& each : listed.envelopes)
    by_round_and_sender[{each.round, each.sender}].add(each.receiver, each.bytes);
  made.sends = [first = listed.first_round, rounds = listed.rounds,
                all = std::move(by_round_and_sender)](const occasion& at) {
    const auto found = all.find({first + (at.round - first) % rounds, at.rank});
    return found != all.end() ? found->second : messages{};
  };
  return made;
}

std::string save(MPI_Comm comm, const saved_case& listed, const std::string& directory) {
  const std::string text = to_text(listed);
  std::string path =
      fmt::format("{}/herald-case-{:012x}.txt", directory, std::hash<std::string>{}(text) >> 16);
  on_root(comm, [&] {
    if (!(std::ofstream{path} << text << std::flush)) {
      throw error{fmt::format("cannot write {}: {}", path, std::strerror(errno))};
    }
  });
  return path;
}

pattern read_saved_case(MPI_Comm comm, const std::string& path) {
  std::ostringstream text;
  on_root(comm, [&] {
    const std::ifstream file{path};
    if (!file) throw error{fmt::format("cannot read {}: {}", path, std::strerror(errno))};
    text << file.rdbuf();
  });
  pattern made = as_pattern(case_reader{broadcast(comm, text.str(), 0), path}.read(size_of(comm)),
                            path.substr(path.rfind('/') + 1));
  made.arguments = "--replay " + shell_word(path);
  return made;
}

}  // namespace herald::harness
