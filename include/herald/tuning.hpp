#pragma once

#include <herald/detail/export.h>

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace herald {

/// What `herald tune` measured, and "auto" follows when HERALD_TUNING names its file.
struct tuning {
  /// "auto" takes the first rule that covers the previous call, or its built-in choice if none does.
  struct rule {
    std::size_t receivers = 0;  ///< Covers calls in which no rank has more distinct receivers,
    std::size_t bytes = 0;      ///< and sends none of them more than this.
    std::string algorithm;      ///< One that `may_choose` allows.
    std::size_t inline_bytes = 0;
    bool operator==(const rule&) const = default;
  };

  /// The others need a callback, a blocking set-up, or these very rules.
  static bool may_choose(std::string_view name) {
    return name != "superset" && name != "rsx" && name != "auto";
  }

  int ranks = 0;  ///< The rules apply to communicators of this many ranks,
  int nodes = 0;  ///< on this many nodes.
  std::vector<rule> rules;
  bool operator==(const tuning&) const = default;
};

/// Reads a tuning file's text. Throws `herald::error`, naming the line. Needs no MPI.
HERALD_API tuning parse_tuning(std::string_view text);
HERALD_API std::string to_string(const tuning& measured);

}  // namespace herald
