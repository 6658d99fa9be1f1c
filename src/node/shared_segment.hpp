#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace herald::detail {

/// Valgrind cannot see another process write. Where this one has left uninitialised bytes, it would go on to
/// call them so.
bool runs_under_valgrind();

/// How another process on the node finds a segment.
struct segment_address {
  std::int64_t id = -1;
  std::uint64_t size = 0;
  std::uint64_t token = 0;  ///< Random. On another machine, the same id would name a stranger's segment.

  explicit operator bool() const { return id >= 0; }
};

/// Zeroed System V shared memory, which starts on a page. It is marked for removal as soon as it is made, so
/// it cannot outlive its processes. Only its owner's user can attach, also from another user namespace. It
/// is no file, so neither /dev/shm nor `ulimit -f` limits it, and only the pages in use take up memory.
class shared_segment {
 public:
  shared_segment() = default;
  shared_segment(shared_segment&& other) noexcept { *this = std::move(other); }
  shared_segment& operator=(shared_segment&& other) noexcept {
    std::swap(header_, other.header_);
    std::swap(address_, other.address_);
    return *this;
  }
  ~shared_segment();

  /// Both give an empty segment if the system refuses, or if this process's segments would take more than a
  /// quarter of `ulimit -v`. Neither puts the segment in core files.
  static shared_segment create(std::size_t size);
  static shared_segment attach(const segment_address& address);

  explicit operator bool() const { return header_ != nullptr; }
  std::byte* data() const;
  std::size_t size() const { return address_.size; }
  const segment_address& address() const { return address_; }

  /// A count that all who are attached share, and that starts at 0.
  std::atomic<int>& users();

  /// Tells the others who are attached that it will not be offered to them again, so that they can let go.
  void retire();
  bool is_retired() const;

  /// Retires it, and frees its pages at once.
  void discard();

 private:
  struct header;

  static shared_segment map(const segment_address& address);

  header* header_ = nullptr;
  segment_address address_;
};

}  // namespace herald::detail
