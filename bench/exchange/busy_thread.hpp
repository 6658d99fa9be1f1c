#pragma once

#include <thread>

namespace herald::bench {

/// Computes until it is destroyed, on the cores that its rank may use: a rank that yields loses a time slice.
inline std::jthread busy_thread() {
  return std::jthread{[](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
    }
  }};
}

}  // namespace herald::bench
