#pragma once

#include <herald/detail/export.h>
#include <herald/detail/output.hpp>
#include <herald/notifier.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <type_traits>
#include <vector>

namespace herald {
namespace detail {

/// A directory without its type. It stores records of one size, and answers `missing` where it has none.
class HERALD_API raw_directory {
 public:
  raw_directory(const notifier& n, std::span<const std::byte> missing);

  void store(std::span<const std::uint64_t> ids, std::span<const std::byte> records, bool replace);
  void erase(std::span<const std::uint64_t> ids);
  void find(std::span<const std::uint64_t> ids, const output& out) const;
  std::size_t local_size() const;

 private:
  struct state;
  struct HERALD_API release {
    void operator()(state* released) const noexcept;
  };
  std::unique_ptr<state, release> state_;
};

}  // namespace detail

/// A map from 64-bit ids to values, spread over the ranks by a hash of the id.
///
/// Any rank may name any id, any number of times. Entries take effect in rank order, then in list order.
/// A change costs one payload call, and a look-up one more step without discovery. These are collective,
/// under the notifier's contract; making, moving and destroying a directory are local.
template <class Value>
class directory {
  using record = std::optional<Value>;
  static_assert(detail::check_sendable<Value>::value);

 public:
  explicit directory(const notifier& n) : raw_{n, detail::bytes_of(std::vector<record>(1))} {}

  /// Adds the ids that are missing. Of several values for one id, the first stays.
  void insert(std::span<const std::uint64_t> ids, std::span<const Value> values) {
    store(ids, values, false);
  }

  /// Sets the ids' values, adding those that are missing. Of several values for one id, the last stays.
  void update(std::span<const std::uint64_t> ids, std::span<const Value> values) { store(ids, values, true); }

  /// Removes the ids that are present.
  void erase(std::span<const std::uint64_t> ids) { raw_.erase(ids); }

  /// One answer per id, in the same order: empty if the id is missing.
  std::vector<std::optional<Value>> find(std::span<const std::uint64_t> ids) const {
    std::vector<std::optional<Value>> answers;
    find(ids, answers);
    return answers;
  }
  void find(std::span<const std::uint64_t> ids, std::vector<std::optional<Value>>& answers) const {
    raw_.find(ids, detail::output_of(answers));
  }

  /// The entries that this rank holds. Local.
  std::size_t local_size() const { return raw_.local_size(); }

 private:
  void store(std::span<const std::uint64_t> ids, std::span<const Value> values, bool replace) {
    std::vector<record> records;
    try {
      records.assign(values.begin(), values.end());
    } catch (const std::bad_alloc&) {
      detail::end_job_for_memory("directory");
    }
    raw_.store(ids, detail::bytes_of(records), replace);
  }

  detail::raw_directory raw_;
};

}  // namespace herald
