#include "node/stream.hpp"

namespace herald::detail {
namespace {

// Small enough that a piece is still in cache when it is read, and that a reader copies one piece while
// the writer fills the next.
constexpr std::size_t stream_step_bytes = std::size_t{256} << 10;

template <class Cursor>
bool same_bytes(const Cursor& a, const Cursor& b) {
  return a.first->data == b.first->data && a.left == b.left && a.first->size == a.left &&
         b.first->size == b.left;
}

}  // namespace

template <class Byte>
template <class Copy>
void stream::cursor<Byte>::advance(std::size_t size, Copy copy) {
  left -= size;
  for (std::size_t done = 0; done < size;) {
    const std::size_t part = std::min(size - done, first->size);
    copy(first->data, done, part);
    done += part;
    first->data += part;
    first->size -= part;
    if (first->size == 0) ++first;
  }
}

void stream::open(send_list& sends) {
  for (auto& send : sends) {
    if (targets_.empty() || targets_.back().first->peer != send.peer) targets_.push_back({&send});
    targets_.back().left += send.size;
  }
  std::ranges::sort(targets_, {}, [](const auto& target) { return target.first->peer; });
}

// Gives every target an equal share of the step. Neighbours that get the same bytes share one copy.
void stream::write_step(const agreement& own) {
  const auto repeats = [&](std::size_t i) { return i > 0 && same_bytes(targets_[i - 1], targets_[i]); };
  std::size_t distinct = 0;
  for (std::size_t i = 0; i < targets_.size(); ++i) distinct += repeats(i) ? 0 : 1;
  distinct = std::max<std::size_t>(distinct, 1);
  const std::size_t room = steps_.room_beside(targets_.size());
  const std::size_t share = std::min(stream_step_bytes, room - distinct * cache_line) / distinct / 8 * 8;

  steps_.begin(targets_.size(), targets_.empty() ? 0 : room);
  std::byte* piece = nullptr;
  bool next_repeats = false;
  for (std::size_t i = 0; i < targets_.size(); ++i) {
    auto& target = targets_[i];
    const bool shared = std::exchange(next_repeats, i + 1 < targets_.size() && repeats(i + 1));
    const std::size_t size = std::min(target.left, share);
    if (!shared) piece = steps_.reserve(size);
    steps_.address(target.first->peer, piece, size);
    target.advance(size, [&](const std::byte* data, std::size_t at, std::size_t count) {
      if (!shared) steps_.fill(piece + at, data, count);
    });
  }
  std::erase_if(targets_, [](const auto& target) { return target.left == 0; });
  steps_.publish(own, !targets_.empty());
}

task stream::move(transfers& data, agreement& agreed) {
  open(data.sends);
  for (auto& receive : data.receives) {
    auto& source = sources_[receive.peer];
    if (source.left == 0) source.first = &receive;
    source.left += receive.size;
  }

  for (bool unfinished = true; unfinished;) {
    co_await steps_.grow_if_needed();
    write_step(agreed);
    co_await steps_.wait_for_all();
    unfinished = steps_.read(agreed, [&](int sender, std::span<const std::byte> piece, bool) {
      sources_[sender].advance(piece.size(), [&](std::byte* place, std::size_t at, std::size_t count) {
        copy_bytes(place, piece.data() + at, count);
      });
    });
  }
}

}  // namespace herald::detail
