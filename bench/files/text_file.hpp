#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct gzFile_s;

namespace herald::files {

/// A plain or gzip-compressed text file, read once from front to back. Faults throw.
/// A view that it returns lasts until the next call.
class text_file {
 public:
  explicit text_file(const std::string& path);

  /// The line at the front, as `take_line` gives it; nothing at the end of the file.
  std::optional<std::string_view> peek();
  bool begins_with_tab() const { return unread().starts_with('\t'); }  ///< Which `peek` has trimmed.
  void skip_line();

  /// Skips comments and empty lines, then peeks.
  std::optional<std::string_view> peek_data();

  /// About `bytes` of whole lines from the front, which stay there.
  std::string_view peek_lines(std::size_t bytes);

  /// Removes about `bytes` of whole lines from the front: at least one line, or none at the end of the file.
  std::string_view take_lines(std::size_t bytes);

  /// The number of the line that `peek` gives, until `take_lines` is first called.
  const std::uint64_t& line() const { return line_; }

  /// Throws if the file is too small for `count` things of `bytes_each` bytes, as its header claims.
  void check_room_for(std::uint64_t count, std::uint64_t bytes_each, std::string_view things) const;

 private:
  std::string_view unread() const { return std::string_view{buffer_}.substr(start_); }
  bool read_more(std::size_t bytes);

  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::optional<std::uint64_t> stored_bytes_;  // Unknown for a pipe.
  std::string buffer_;
  std::size_t start_ = 0;
  std::uint64_t line_ = 1;
  bool lone_returns_ = false;  // Lines end in a bare CR, as some spreadsheets on macOS write them.
};

}  // namespace herald::files
