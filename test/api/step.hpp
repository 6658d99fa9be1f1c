#pragma once

// One step of a random program. Every rank can work out every other rank's input from the step's key, so the
// expected result comes from serial code.

#include <herald/herald.hpp>

#include <cstdint>
#include <exception>
#include <functional>
#include <map>
#include <source_location>
#include <string>
#include <vector>

namespace test::api {

/// Ends the job unless `holds`, and says where the program is.
void expect(bool holds, const std::string& detail = {},
            std::source_location where = std::source_location::current());

inline std::uint64_t mix(std::uint64_t a, std::uint64_t b) {
  a = (a ^ (a >> 31)) * 0x9e3779b97f4a7c15 + b + 1;
  a = (a ^ (a >> 29)) * 0xbf58476d1ce4e5b9;
  return a ^ (a >> 32);
}

class dice {
 public:
  explicit dice(std::uint64_t key) : state_{key} {}
  std::uint64_t next() { return state_ = mix(state_, 0); }
  template <class Integer>
  Integer below(Integer bound) {
    return static_cast<Integer>(next() % static_cast<std::uint64_t>(bound));
  }
  bool one_in(int times) { return below(times) == 0; }
  template <class T>
  void shuffle(std::vector<T>& list) {
    for (std::size_t i = list.size(); i > 1; --i) std::swap(list[i - 1], list[below(i)]);
  }

 private:
  std::uint64_t state_;
};

/// Its padding is never written, which is what Valgrind watches.
struct item {
  item() = default;
  explicit item(std::uint64_t bits)
      : scale{static_cast<std::uint32_t>(bits) | 1},
        shift{static_cast<std::uint32_t>(bits >> 32)},
        sum{static_cast<std::uint8_t>(bits >> 9)} {}
  bool operator==(const item&) const = default;

  std::uint32_t scale;
  std::uint32_t shift;
  std::uint8_t sum;
};
using items = std::vector<item>;

/// Associative, but not commutative.
inline constexpr auto compose = [](item first, item second) {
  first.scale *= second.scale;
  first.shift = first.shift * second.scale + second.shift;
  first.sum += second.sum;
  return first;
};

/// To or from `rank`.
struct message {
  int rank = 0;
  items data;
};
using messages = std::vector<message>;

/// Messages as `notify_payloadv` takes them.
struct packed {
  explicit packed(const messages& list);

  std::vector<int> ranks;
  items values;
  std::vector<std::size_t> offsets{0};
};

/// An inbox that goes from step to step, and what it must hold meanwhile.
struct kept_inbox {
  /// Also makes `right` what it must hold from now on.
  void expect_to_hold(messages right, std::source_location where = std::source_location::current());
  void expect_unchanged(std::source_location where = std::source_location::current()) const;

  herald::inbox<item> box;
  messages contents;
};

/// A call in flight.
struct flight {
  std::function<void()> test;
  /// Waits for the call and checks it, or drops its handle.
  std::function<void()> end;
};

/// Told where each collective call of herald begins and ends.
struct observer {
  void (*enter)() = [] {};
  void (*leave)(const std::exception_ptr&) = [](const std::exception_ptr&) {};

  /// Runs `call`, and returns what it threw.
  std::exception_ptr watch(const std::function<void()>& call) const;
};

/// A directory that goes from step to step, and the same entries in a serial map.
struct kept_directory {
  herald::directory<item> spread;
  std::map<std::uint64_t, item> serial;
};

/// How a call must end.
struct outcome {
  /// Runs a collective call, and says whether it succeeded, as it must unless there is a `culprit`.
  bool of(const std::function<void()>& call,
          std::source_location where = std::source_location::current()) const;

  const observer* watcher;
  int culprit = -1;  ///< The rank whose bad input this rank must hear of.
};

struct step {
  /// The same for every rank that asks with the same arguments.
  dice dice_of(int of_rank, std::uint64_t purpose) const { return dice{mix(mix(key, of_rank), purpose)}; }
  items values_of(int of_rank, std::uint64_t purpose, std::size_t count) const;
  /// From zero up to `longest`, and often either.
  std::size_t length(dice& from) const;
  /// A rank to which `sender` may send.
  int receiver(int sender, dice& from) const;

  /// For a call that every rank makes rightly.
  void succeeds(const std::function<void()>& call,
                std::source_location where = std::source_location::current()) const {
    outcome{spoiled.watcher}.of(call, where);
  }

  herald::notifier n;
  int rank;
  int size;
  std::uint64_t key;
  dice shared;           ///< Gives all ranks the same numbers,
  dice own;              ///< and this one its own.
  std::size_t longest;   ///< Items in one message.
  bool neighbours_only;  ///< The notifier reaches only the next ranks of a ring.
  bool spoils;           ///< This rank is to pass bad input,
  outcome spoiled;       ///< to the one call that is made through this.
  kept_inbox& result;
  kept_directory& directory;
  std::vector<flight>& in_flight;
};

struct operation {
  const char* name;
  void (*run)(step&);
  bool suits_neighbours_only = false;
};

std::vector<operation> exchanges();
std::vector<operation> collectives();
std::vector<operation> helpers();

/// The whole of a `main` that takes FIRST_SEED PROGRAMS STEPS [ALGORITHM...].
int run_programs(int argc, char** argv, const observer& watcher);

}  // namespace test::api
