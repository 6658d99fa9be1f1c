#pragma once

#include <doctest/doctest.h>
#include <herald/herald.hpp>

#include <cstdint>
#include <cstdlib>
#include <functional>
#include <string>
#include <vector>

#include "support/algorithms.hpp"
#include "support/exchanges.hpp"
#include "support/world.hpp"

namespace test {

using mail = mail_of<std::uint32_t>;

/// Seeded calls that any rank can work out for any other. Lists are unsorted, with repeats and the sender.
struct traffic {
  int seed = 0;
  int most_messages = 5;
  std::vector<std::size_t> lengths{0, 1, 2, 30, 1100};  ///< Each message has one of these.
  MPI_Comm comm = MPI_COMM_WORLD;

  /// The pattern.
  std::vector<message> operator()(int sender) const;

  mail own() const { return compose<std::uint32_t>(*this, rank(comm), seed); }
  bool delivered(const herald::inbox<std::uint32_t>& got) const { return is_right(got, comm, *this, seed); }
  bool discovered(const std::vector<int>& senders) const;
};

/// Checks all three calls, back to back.
void check_round(herald::notifier& n, traffic calls);

/// The message of the herald::error that `call` throws, or "no error".
std::string error_of(const std::function<void()>& call);

inline bool mentions(const std::string& text, const std::string& part) {
  return text.find(part) != text.npos;
}

inline std::string on_rank(int culprit) { return "rank " + std::to_string(culprit) + ": "; }

/// Sets an environment variable for a scope.
class variable {
 public:
  variable(const char* name, const std::string& value) : name_{name} { setenv(name, value.c_str(), 1); }
  variable(const variable&) = delete;
  variable& operator=(const variable&) = delete;
  ~variable() { unsetenv(name_); }

 private:
  const char* name_;
};

}  // namespace test
