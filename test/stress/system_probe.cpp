#include "system_probe.hpp"

#include <sched.h>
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

// Attaching begins with this look. shmat itself cannot be replaced, as some MPIs patch it.
int shmctl(int id, int command, shmid_ds* facts) noexcept {
  if (failing_call == system_call::attach && command == IPC_STAT) return refuse(EACCES, -1);
  return static_cast<int>(syscall(SYS_shmctl, id, command, facts));
}

int sched_yield() noexcept {
  ++stress::yields;
  return static_cast<int>(syscall(SYS_sched_yield));
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
