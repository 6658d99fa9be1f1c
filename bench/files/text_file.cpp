#include "text_file.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "fields.hpp"

namespace herald::files {

namespace {
constexpr std::size_t smallest_read = std::size_t{64} << 10;
constexpr std::size_t longest_line = std::size_t{128} << 20;
constexpr std::uint64_t best_gzip_ratio = 1032;
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
}  // namespace

text_file::text_file(const std::string& path) : file_{gzopen(path.c_str(), "rb"), gzclose} {
  if (!file_) throw std::runtime_error{fmt::format("cannot open it: {}", std::strerror(errno))};
  struct stat status{};
  if (stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode)) stored_bytes_ = status.st_size;

  read_more(smallest_read);
  // Newer versions of zlib hand over a file with a broken header as if it were plain.
  if (buffer_.starts_with("\x1f\x8b")) throw std::runtime_error{"the gzip data is damaged"};
  if (buffer_.find('\0') != std::string::npos) {
    throw bad_line{"this is not plain text; unpack an archive first, and save UTF-16 as UTF-8"};
  }
  if (buffer_.starts_with(byte_order_mark)) start_ = byte_order_mark.size();
  lone_returns_ = buffer_.find('\n') == std::string::npos && buffer_.find('\r') < buffer_.size() - 1;
  if (lone_returns_) std::ranges::replace(buffer_, '\r', '\n');
}

bool text_file::read_more(std::size_t bytes) {
  buffer_.erase(0, start_);
  start_ = 0;
  const std::size_t kept = buffer_.size();
  buffer_.resize(kept + bytes);
  const int got = gzread(file_.get(), buffer_.data() + kept, static_cast<unsigned>(bytes));

  int status = Z_OK;
  gzerror(file_.get(), &status);
  if (status == Z_ERRNO) throw std::runtime_error{fmt::format("cannot read it: {}", std::strerror(errno))};
  if (status == Z_BUF_ERROR) throw std::runtime_error{"the gzip data is cut short"};
  if (status != Z_OK) throw std::runtime_error{"the gzip data is damaged"};

  buffer_.resize(kept + got);
  if (lone_returns_) std::replace(buffer_.begin() + kept, buffer_.end(), '\r', '\n');
  return got > 0;
}

// The lines that begin within the first `bytes` of the unread text.
std::string_view text_file::peek_lines(std::size_t bytes) {
  for (std::size_t searched = bytes - 1;;) {
    const std::size_t end = unread().find('\n', searched);
    if (end != std::string_view::npos) return unread().substr(0, end + 1);
    if (unread().size() >= bytes + longest_line) {
      throw std::runtime_error{fmt::format("a line is longer than {} MiB", longest_line >> 20)};
    }
    searched = std::max(searched, unread().size());
    // Doubling keeps a small file's buffer small, and a long line's cost linear.
    const std::size_t missing = bytes > unread().size() ? bytes - unread().size() : unread().size() - bytes;
    if (!read_more(smallest_read + std::min(missing, unread().size()))) return unread();
  }
}

std::optional<std::string_view> text_file::peek() {
  std::string_view text = peek_lines(1);
  if (text.empty()) return std::nullopt;
  return take_line(text);
}

void text_file::skip_line() {
  take_lines(1);
  ++line_;
}

std::optional<std::string_view> text_file::peek_data() {
  while (peek() && !has_data(*peek())) skip_line();
  return peek();
}

std::string_view text_file::take_lines(std::size_t bytes) {
  const std::string_view lines = peek_lines(bytes);
  start_ += lines.size();
  return lines;
}

void text_file::check_room_for(std::uint64_t count, std::uint64_t bytes_each, std::string_view things) const {
  if (!stored_bytes_) return;
  const std::uint64_t most_text = *stored_bytes_ * (gzdirect(file_.get()) != 0 ? 1 : best_gzip_ratio);
  if (count <= most_text / bytes_each) return;
  throw bad_line{fmt::format("the header claims {} {}, more than a file of {} bytes can hold", count, things,
                             *stored_bytes_)};
}

}  // namespace herald::files
