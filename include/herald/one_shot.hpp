#pragma once

// The notifier's calls on a bare communicator. They take the same arguments, and cost the same.

#include <herald/notifier.hpp>

#include <utility>

namespace herald {

template <class... Rest>
auto notify(MPI_Comm comm, std::span<const int> receivers, Rest&&... rest) {
  return default_notifier(comm).notify(receivers, std::forward<Rest>(rest)...);
}

template <class... Rest>
auto notify_payload(MPI_Comm comm, std::span<const int> receivers, Rest&&... rest) {
  return default_notifier(comm).notify_payload(receivers, std::forward<Rest>(rest)...);
}

template <class... Rest>
auto notify_payloadv(MPI_Comm comm, std::span<const int> receivers, Rest&&... rest) {
  return default_notifier(comm).notify_payloadv(receivers, std::forward<Rest>(rest)...);
}

}  // namespace herald
