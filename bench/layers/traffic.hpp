#pragma once

#include "layers/contest.hpp"

#include <algorithm>
#include <array>

namespace herald::bench::layers {

using value = std::uint64_t;

/// Each rank shares its items evenly among a few of the ranks after it.
class traffic {
 public:
  explicit traffic(const contest& rules)
      : messages{std::min(rules.n.size(), 4)}, width{rules.items / messages}, rules_{rules} {
    for (int m = 0; m <= messages; ++m) offsets.push_back(m * width);
    for (std::size_t round = 0; round < rounds; ++round) {
      for (int m = 0; m < messages; ++m) receivers[round].push_back(receiver(rules.n.rank(), round, m));
      for (std::size_t i = 0; i < offsets.back(); ++i)
        values[round].push_back(rules.draw(rules.n.rank(), round, i));
    }
  }

  /// Checks only the senders if there are no values.
  bool was_delivered(std::size_t round, std::span<const int> senders, const value* arrived = nullptr) const {
    std::size_t message = 0;
    for (int from = 0; from < rules_.n.size(); ++from) {
      for (int m = 0; m < messages; ++m) {
        if (receiver(from, round, m) != rules_.n.rank()) continue;
        if (message == senders.size() || senders[message] != from) return false;
        ++message;
        for (std::size_t i = offsets[m]; arrived != nullptr && i < offsets[m + 1]; ++i) {
          if (*arrived++ != rules_.draw(from, round, i)) return false;
        }
      }
    }
    return message == senders.size();
  }

  bool was_delivered(std::size_t round, const inbox<value>& in) const {
    return in.values().size() == in.size() * width && was_delivered(round, in.senders(), in.values().data());
  }

  int messages;
  std::size_t width;
  std::array<std::vector<int>, rounds> receivers;
  std::array<std::vector<value>, rounds> values;
  std::vector<std::size_t> offsets;

 private:
  int receiver(int from, std::size_t round, int message) const {
    return (from + 1 + static_cast<int>(round) + message) % rules_.n.size();
  }

  const contest& rules_;
};

}  // namespace herald::bench::layers
