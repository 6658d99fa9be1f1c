#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "fields.hpp"
#include "text_file.hpp"
#include "world.hpp"

namespace herald::files {

/// A text file that all ranks parse together. Rank 0 reads it a few MiB at a time and deals out whole lines,
/// so gzip, pipes and a file on one node's disk all work, and no rank holds more than a round of text.
/// Every call is collective, and throws the same `herald::error` on all ranks for the file's first fault.
class dealt_file {
 public:
  dealt_file(const world& ranks, std::string path);

  /// Runs `read` on rank 0, and returns its result on all.
  template <class Read>
  auto read_header(Read read) {
    decltype(read(*file_)) header;
    agree(file_ ? file_->line() : next_.line, [&] {
      if (!file_) return;
      header = read(*file_);
      next_.line = file_->line();
    });
    world_.broadcast(header);
    world_.broadcast(next_);
    return header;
  }

  /// Deals out the next lines, and calls `parse(line, index)` for each of this rank's records; `index` counts
  /// the records of the whole file. False at the end of the file.
  template <class IsRecord, class Parse>
  bool parse_round(IsRecord is_record, Parse parse) {
    if (!deal()) return false;
    position length;
    for (std::string_view text = share_; !text.empty(); ++length.line)
      length.record += is_record(take_line(text));
    position at = advance(length);
    agree(at.line, [&] {
      for (std::string_view text = share_; !text.empty(); ++at.line) {
        const std::string_view line = take_line(text);
        if (is_record(line)) parse(line, at.record++);
      }
    });
    return true;
  }

  /// How many lines and records have been consumed, by all ranks together.
  std::uint64_t lines() const { return next_.line - 1; }
  std::uint64_t records() const { return next_.record; }

  /// Runs `step` on every rank. A `bad_line` from it is blamed on what `line` then holds.
  void agree(const std::uint64_t& line, const std::function<void()>& step) const;

 private:
  struct position {
    std::uint64_t line = 0;
    std::uint64_t record = 0;
  };

  bool deal();
  position advance(position length);

  const world& world_;
  std::string path_;
  std::optional<text_file> file_;  // On rank 0.
  std::string share_;
  position next_{.line = 1};
};

}  // namespace herald::files
