#pragma once

#include "base/bytes.hpp"

#include <cstddef>
#include <utility>
#include <vector>

namespace herald::detail {

/// At least one byte that both ends know about. Transfers with one peer stand together, and match in order.
template <class Byte>
struct transfer {
  int peer = 0;
  Byte* data = nullptr;
  std::size_t size = 0;
};
using send_list = std::vector<transfer<const std::byte>>;
using receive_list = std::vector<transfer<std::byte>>;

/// A copy within one rank. The two may overlap.
struct local_copy {
  const std::byte* from = nullptr;
  std::byte* to = nullptr;
  std::size_t size = 0;

  /// Does nothing the second time.
  void run() { shift_bytes({from, std::exchange(size, 0)}, to); }
};

/// Where data has been, and is going. It decides which way through a node is quickest.
enum class data_kind {
  fresh,    ///< Just written, so still in its sender's cache, and bound for an inbox.
  blocks,   ///< Of a collective, which may want to read them where they arrive.
  at_rest,  ///< See `schedule::prefer_single_copy`.
};

/// The rendezvous data of one call.
struct transfers {
  send_list sends;
  receive_list receives;
  data_kind kind = data_kind::fresh;
  local_copy* meanwhile = nullptr;  ///< Work to do while other ranks copy.

  void clear() {
    meanwhile = nullptr;
    sends.clear();
    receives.clear();
  }
};

}  // namespace herald::detail
