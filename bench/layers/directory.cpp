// Each rank registers an int for each of its ids, then looks up as many random ids, beside Zoltan's
// directory.

#include <herald/directory.hpp>

#include "layers/contest.hpp"

#ifdef HERALD_HAVE_ZOLTAN
#include <zoltan_dd.h>
#endif

#include <algorithm>
#include <array>
#include <memory>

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
  // Zoltan's ids are 32 or 64 bits, as it was configured. Its table gets a bucket for each entry.
  constexpr int id_words = sizeof(std::uint64_t) / sizeof(ZOLTAN_ID_TYPE);
  const auto words = [](std::vector<std::uint64_t>& array) {
    return reinterpret_cast<ZOLTAN_ID_PTR>(array.data());
  };
  const int count = static_cast<int>(rules.items);
  Zoltan_DD_Directory* made = nullptr;
  Zoltan_DD_Create(&made, rules.n.comm(), id_words, 0, 0, count, 0);
  const auto destroy = [](Zoltan_DD_Directory* finished) { Zoltan_DD_Destroy(&finished); };
  const std::unique_ptr<Zoltan_DD_Directory, decltype(destroy)> theirs{made};
  Zoltan_DD_Update(made, words(ids), nullptr, nullptr, values.data(), count);
  std::vector<int> parts(count);
  zoltan.call = [&](std::size_t round, bool verify) {
    Zoltan_DD_Find(made, words(queries[round]), nullptr, nullptr, parts.data(), count, nullptr);
    return !verify || is_right(round, parts);
  };
#endif
  rules.hold("random ids", {{"directory", false, with_herald}, zoltan});
}

}  // namespace herald::bench::layers
