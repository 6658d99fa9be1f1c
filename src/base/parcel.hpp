#pragma once

#include <herald/detail/bytes.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace herald::detail {

/// Describes all that one rank sends to one other in a call. This is what algorithms route.
struct record {
  std::uint64_t size = 0;   ///< Of the content.
  std::uint64_t bytes = 0;  ///< Of the messages. Equal to `size` unless tabled.
  std::uint32_t messages : 30 = 0;
  std::uint32_t carried : 1 = 0;  ///< The content travels with the record, rather than afterwards.
  std::uint32_t tabled : 1 = 0;   ///< The content is a table of lengths, then the messages that are small.
  int from = 0;
  int to = 0;
  int via = 0;  ///< For the stage that moves the record: where in its group the record must get to.
};
static_assert(sizeof(record) == 32);

inline constexpr std::size_t most_messages = (std::size_t{1} << 30) - 1;

struct parcel {
  record label;
  const std::byte* content = nullptr;  ///< On arrival, valid only if carried.
};

/// At least one byte that both ends know about. Transfers with one peer stand together, and match in order.
template <class Byte>
struct transfer {
  int peer = 0;
  Byte* data = nullptr;
  std::size_t size = 0;
};

/// A copy within one rank. The two may overlap.
struct local_copy {
  const std::byte* from = nullptr;
  std::byte* to = nullptr;
  std::size_t size = 0;

  /// Does nothing the second time.
  void run() { shift_bytes({from, std::exchange(size, 0)}, to); }
};

struct transfers {
  std::vector<transfer<const std::byte>> sends;
  std::vector<transfer<std::byte>> receives;
  local_copy* meanwhile = nullptr;  ///< Work that a mover may do while other ranks copy.
  bool read_at_once = false;        ///< What arrives is best left in the cache of this rank's core.
  bool fresh = false;               ///< What is sent is still in the cache of its sender's core.

  void clear() {
    meanwhile = nullptr;
    read_at_once = false;
    sends.clear();
    receives.clear();
  }
};

}  // namespace herald::detail
