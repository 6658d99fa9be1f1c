#include "mpi/requests.hpp"

#include <algorithm>

namespace herald::detail {

void requests::start(const group& ranks, const transfers& bulk) {
  const std::size_t chunk = ranks.link.chunk_bytes;
  ranks.link.stage();
  for (const auto& [peer, data, size] : bulk.receives) {
    for (std::size_t at = 0; at < size; at += chunk) {
      receive(ranks, peer, purpose::bulk, data + at, std::min(chunk, size - at));
    }
  }
  ranks.link.stage();
  for (const auto& [peer, data, size] : bulk.sends) {
    for (std::size_t at = 0; at < size; at += chunk) {
      send(ranks, peer, purpose::bulk, data + at, std::min(chunk, size - at));
    }
  }
}

}  // namespace herald::detail
