// Filling a directory, changing its values, and adding and removing entries, beside Zoltan's directory.

#include <herald/directory.hpp>

#include "layers/contest.hpp"
#include "layers/zoltan_directory.hpp"

#include <algorithm>
#include <array>
#include <memory>

namespace herald::bench::layers {
namespace {

/// For each round, ids that no other rank or round has, and a value for each.
struct entries {
  explicit entries(const contest& rules) {
    for (std::size_t round = 0; round < rounds; ++round) {
      for (std::size_t i = 0; i < rules.items; ++i) {
        const std::uint64_t lot = rules.draw(rules.n.rank(), round, i);
        const std::uint64_t serial = (i * rounds + round) * rules.n.size() + rules.n.rank();
        ids[round].push_back(serial * 1024 + lot % 1024);
        values[round].push_back(static_cast<int>(lot >> 33));
      }
    }
  }

  std::array<std::vector<std::uint64_t>, rounds> ids;
  std::array<std::vector<int>, rounds> values;
};

bool holds(directory<int>& table, std::span<const std::uint64_t> ids, std::span<const int> values) {
  return std::ranges::equal(table.find(ids), values);
}

bool lacks(directory<int>& table, std::span<const std::uint64_t> ids) {
  return std::ranges::none_of(table.find(ids), &std::optional<int>::has_value);
}

#ifdef HERALD_HAVE_ZOLTAN
bool holds(zoltan_directory& table, std::span<const std::uint64_t> ids, std::span<const int> values) {
  std::vector<int> found;
  table.find(ids, found);
  return std::ranges::equal(found, values);
}

// Zoltan reports each missing id that it is asked for, so its removals go unchecked.
bool lacks(zoltan_directory&, std::span<const std::uint64_t>) { return true; }
#endif

constexpr std::array cases{"fill a new one", "update all values", "insert, then erase"};

/// The calls of `cases`, on directories from `make(room for entries)`.
template <class Make>
std::array<decltype(contender::call), cases.size()> changes(const entries& given, Make make) {
  const std::size_t count = given.ids[0].size();
  const auto standing = make(2 * count);
  standing->insert(given.ids[0], given.values[0]);
  return {[&given, make, count](std::size_t round, bool verify) {
            const auto fresh = make(count);
            fresh->insert(given.ids[round], given.values[round]);
            return !verify || holds(*fresh, given.ids[round], given.values[round]);
          },
          [&given, standing](std::size_t round, bool verify) {
            standing->update(given.ids[0], given.values[round]);
            return !verify || holds(*standing, given.ids[0], given.values[round]);
          },
          [&given, standing](std::size_t round, bool verify) {
            const auto& ids = given.ids[1 + round % (rounds - 1)];
            standing->insert(ids, given.values[round]);
            const bool inserted = !verify || holds(*standing, ids, given.values[round]);
            standing->erase(ids);
            return (!verify || lacks(*standing, ids)) && inserted;
          }};
}

}  // namespace

void directory_changes_contest(const contest& rules) {
  const entries given{rules};
  const auto own = changes(given, [&](std::size_t) { return std::make_shared<directory<int>>(rules.n); });
#ifdef HERALD_HAVE_ZOLTAN
  const auto zoltan = changes(
      given, [&](std::size_t room) { return std::make_shared<zoltan_directory>(rules.n.comm(), room); });
#else
  const decltype(own) zoltan{};
#endif
  for (std::size_t i = 0; i < cases.size(); ++i) {
    rules.hold(cases[i], {{"directory changes", false, own[i]}, {"Zoltan_DD", true, zoltan[i]}});
  }
}

}  // namespace herald::bench::layers
