#include "system_probe.hpp"

#include <dlfcn.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <stdexcept>
#include <string>

using stress::failing_call;
using stress::system_call;

namespace {

template <class Result>
Result refuse(int cause, Result result) {
  errno = cause;
  return result;
}

}  // namespace

std::size_t stress::memory_bytes(const std::string& field) {
  std::ifstream status{"/proc/self/status"};
  std::string word;
  while (status >> word && word != field + ":") {
  }
  std::size_t kibibytes = 0;
  if (!(status >> kibibytes)) throw std::runtime_error{"/proc/self/status has no " + field};
  return kibibytes << 10;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved.

int shmget(key_t key, size_t size, int flags) noexcept {
  if (failing_call == system_call::shmget) return refuse(ENOSPC, -1);
  return static_cast<int>(syscall(SYS_shmget, key, size, flags));
}

void* shmat(int id, const void* address, int flags) noexcept {
  if (failing_call == system_call::shmat) return refuse(ENOMEM, MAP_FAILED);
  static const auto real = reinterpret_cast<decltype(&shmat)>(dlsym(RTLD_NEXT, "shmat"));
  return real(id, address, flags);
}

int sched_yield() noexcept {
  ++stress::yields;
  return static_cast<int>(syscall(SYS_sched_yield));
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
