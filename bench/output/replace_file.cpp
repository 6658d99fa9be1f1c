#include "output/replace_file.hpp"

#include <herald/error.hpp>

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>

namespace herald::bench {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(const std::string& path, int cause) {
  throw error{fmt::format("cannot write {}: {}", path, std::strerror(cause))};
}

// A terminal or a pipe is written in place: renaming would put a plain file in its stead.
bool is_stream(const std::string& path) {
  std::error_code absent;
  return fs::is_other(path, absent);
}

fs::path behind_links(const std::string& path) {
  std::error_code cause;
  fs::path target = fs::weakly_canonical(fs::absolute(path), cause);
  if (cause) fail(path, cause.value());
  return target;
}

bool write(const std::string& path, const char* mode, std::string_view text) {
  std::FILE* file = std::fopen(path.c_str(), mode);
  if (file == nullptr) return false;
  const bool written = std::fwrite(text.data(), 1, text.size(), file) == text.size();
  return std::fclose(file) == 0 && written;
}

}  // namespace

void require_writable(const std::string& path, std::span<const std::string> in_use) {
  if (is_stream(path)) return;
  const fs::path target = behind_links(path);
  for (const std::string& other : in_use) {
    if (other.empty() || is_stream(other) || behind_links(other) != target) continue;
    throw error{fmt::format("cannot write {}: this run already uses that file", path)};
  }
  if (fs::is_directory(target)) fail(path, EISDIR);
  if (access(target.parent_path().c_str(), W_OK) != 0) fail(path, errno);
}

void replace_file(const std::string& path, std::string_view text) {
  if (is_stream(path)) {
    if (!write(path, "w", text)) fail(path, errno);
    return;
  }
  const fs::path target = behind_links(path);
  const std::string draft = fmt::format("{}.{}.part", target.string(), getpid());
  if (write(draft, "wx", text) && std::rename(draft.c_str(), target.c_str()) == 0) return;
  const int cause = errno;
  std::remove(draft.c_str());
  fail(path, cause);
}

std::string keep_copy(const std::string& path) {
  if (!fs::is_regular_file(path)) return {};
  for (int number = 1;; ++number) {
    std::string copy = fmt::format("{}.{}", path, number);
    if (fs::copy_file(path, copy, fs::copy_options::skip_existing)) return copy;
  }
}

}  // namespace herald::bench
