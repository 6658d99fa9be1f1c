// Fortified headers define some of these functions themselves.
#undef _FORTIFY_SOURCE

#include "system_probe.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdarg>
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <string>

using stress::failing_call;
using stress::system_call;

namespace {

bool leads_to_segment(const std::string& link) {
  std::error_code not_a_link;
  return std::filesystem::read_symlink(link, not_a_link).string().starts_with("/memfd:herald");
}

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

int memfd_create(const char* name, unsigned flags) noexcept {
  if (failing_call == system_call::memfd_create) return refuse(ENOSYS, -1);
  return static_cast<int>(syscall(SYS_memfd_create, name, flags));
}

int open(const char* path, int flags, ...) {
  if (failing_call == system_call::open && leads_to_segment(path)) return refuse(EACCES, -1);
  const bool has_mode = (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE;
  va_list rest;
  va_start(rest, flags);
  const mode_t mode = has_mode ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  return openat(AT_FDCWD, path, flags, mode);
}

void* mmap(void* address, size_t size, int protection, int flags, int file, off_t offset) noexcept {
  if (failing_call == system_call::mmap && leads_to_segment("/proc/self/fd/" + std::to_string(file))) {
    return refuse(ENOMEM, MAP_FAILED);
  }
  static const auto real = reinterpret_cast<decltype(&mmap)>(dlsym(RTLD_NEXT, "mmap64"));
  return real(address, size, protection, flags, file, offset);
}

int sched_yield() noexcept {
  ++stress::yields;
  return static_cast<int>(syscall(SYS_sched_yield));
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
