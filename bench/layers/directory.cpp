// Each rank registers an int for each of its ids, then looks up as many random ids, beside Zoltan's
// directory.

#include <herald/directory.hpp>

#include "layers/contest.hpp"
#include "layers/zoltan_directory.hpp"

#include <algorithm>
#include <array>

namespace herald::bench::layers {
namespace {

int value_of(std::uint64_t id) { return static_cast<int>(id % 1'000'003); }

}  // namespace

void directory_contest(const contest& rules) {
  std::vector<std::uint64_t> ids;
  std::vector<int> values;
  std::array<std::vector<std::uint64_t>, rounds> queries;
  for (std::size_t i = 0; i < rules.items; ++i) {
    ids.push_back(rules.n.rank() * rules.items + i);
    values.push_back(value_of(ids.back()));
    for (std::size_t round = 0; round < rounds; ++round) {
      queries[round].push_back(rules.draw(rules.n.rank(), round, i) % (rules.n.size() * rules.items));
    }
  }
  const auto is_right = [&](std::size_t round, const auto& found) {
    return std::ranges::equal(found, queries[round],
                              [](auto answer, std::uint64_t id) { return answer == value_of(id); });
  };

  directory<int> own{rules.n};
  own.insert(ids, values);
  std::vector<std::optional<int>> answers;
  const auto with_herald = [&](std::size_t round, bool verify) {
    own.find(queries[round], answers);
    return !verify || is_right(round, answers);
  };

  contender zoltan{"Zoltan_DD", true};
#ifdef HERALD_HAVE_ZOLTAN
  zoltan_directory theirs{rules.n.comm(), rules.items};
  theirs.insert(ids, values);
  std::vector<int> parts;
  zoltan.call = [&](std::size_t round, bool verify) {
    theirs.find(queries[round], parts);
    return !verify || is_right(round, parts);
  };
#endif
  rules.hold("random ids", {{"directory", false, with_herald}, zoltan});
}

}  // namespace herald::bench::layers
