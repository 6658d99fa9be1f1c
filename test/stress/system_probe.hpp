#pragma once

// Watches and bends the system calls that herald makes.

#include <atomic>
#include <cstddef>
#include <string>

namespace stress {

/// The steps by which a rank gets its node's shared memory.
enum class system_call { none, shmget, attach };

/// This call fails.
inline std::atomic<system_call> failing_call = system_call::none;

inline std::atomic<long> yields = 0;

/// A figure from /proc/self/status, such as "VmRSS".
std::size_t memory_bytes(const std::string& field);

}  // namespace stress
