#pragma once

#include <cstddef>
#include <cstdint>

namespace herald::detail {

/// What precedes the body of each of a halo's messages.
struct halo_envelope {
  /// The signature of a message whose body is no data, but the text of its sender's bad input.
  static constexpr std::uint32_t fault = 0;
  static constexpr std::size_t fault_bytes = 240;

  std::uint32_t exchange = 0;   ///< Counts the halo's exchanges, and may wrap.
  std::uint32_t signature = 0;  ///< Stands for all that sender and receiver must pass alike.

  bool operator==(const halo_envelope&) const = default;
};

}  // namespace herald::detail
