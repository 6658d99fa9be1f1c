#include "node/relay.hpp"

namespace herald::detail {

// Also measures the bundles.
bool relay::write_if_fits(std::vector<envelope>& envelopes, const agreement& own) {
  std::ranges::fill(bundles_, transfer<std::byte>{});
  for (const envelope& item : envelopes) bundles_[item.hop].size += wire::size_of(item);
  bundles_[steps_.rank()].size = 0;
  std::size_t readers = 0;
  std::size_t room = 0;
  for (const auto& bundle : bundles_) {
    readers += bundle.size > 0 ? 1 : 0;
    room += step_buffers::room_for(bundle.size);
  }
  if (room > steps_.room_beside(readers)) return false;

  steps_.begin(readers, room);
  for (int reader = 0; reader < steps_.size(); ++reader) {
    auto& bundle = bundles_[reader];
    if (bundle.size == 0) continue;
    bundle.data = steps_.reserve(bundle.size);
    steps_.address(reader, bundle.data, bundle.size);
  }
  write_bundles(envelopes);
  steps_.publish(own);
  return true;
}

void relay::write_bundles(std::vector<envelope>& envelopes) {
  const auto leaves = [this](const envelope& item) { return item.hop != steps_.rank(); };
  for (const envelope& item : envelopes) {
    if (leaves(item)) bundles_[item.hop].data = wire::write(bundles_[item.hop].data, item);
  }
  std::erase_if(envelopes, leaves);
}

void relay::open_stream(std::vector<envelope>& envelopes) {
  std::size_t total = 0;
  for (const auto& bundle : bundles_) total += bundle.size;
  std::byte* place = backlog_.reset(total);
  backlog_parts_.clear();
  for (int reader = 0; reader < steps_.size(); ++reader) {
    auto& bundle = bundles_[reader];
    bundle.data = std::exchange(place, place + bundle.size);
    if (bundle.size > 0) backlog_parts_.push_back({reader, bundle.data, bundle.size});
  }
  write_bundles(envelopes);
  pieces_.open(backlog_parts_);
}

// True if more steps follow.
bool relay::read_step(std::vector<envelope>& envelopes, agreement& agreed) {
  arrived_.clear();
  const bool unfinished = steps_.read(agreed, [&](int sender, std::span<const std::byte> part, bool) {
    arrived_.emplace_back(sender, part);
  });
  in_pieces_ |= unfinished;
  used_scratch_ |= unfinished;
  for (const auto& [sender, part] : arrived_)
    in_pieces_ ? reassembled_[sender].append(part) : wire::read(part, envelopes);
  if (!in_pieces_ || unfinished) return unfinished;
  for (const byte_buffer& bundle : reassembled_) wire::read(bundle, envelopes);
  return false;
}

task relay::run(std::vector<envelope>& envelopes, agreement& agreed) {
  if (!write_if_fits(envelopes, agreed)) {
    open_stream(envelopes);
    pieces_.write_step(agreed);
  }
  if (std::exchange(in_pieces_, false)) {
    for (byte_buffer& bundle : reassembled_) bundle.clear();
  }
  for (;;) {
    co_await steps_.wait_for_all();
    if (!read_step(envelopes, agreed)) co_return;
    co_await steps_.grow_if_needed();
    pieces_.write_step(agreed);
  }
}

void relay::hand_in(std::vector<envelope>& envelopes, agreement& own) {
  if (write_if_fits(envelopes, own)) return;
  own.set(agreement::retry);
  steps_.begin(0, 0);
  steps_.publish(own);
}

task relay::collect(std::vector<envelope>& envelopes, agreement& agreed) {
  return then(steps_.wait_for_all(), [this, &envelopes, &agreed] {
    steps_.read(agreed, [&](int, std::span<const std::byte> part, bool) { wire::read(part, envelopes); });
    return task{};
  });
}

void relay::release() {
  if (!std::exchange(used_scratch_, false)) return;
  backlog_.release();
  for (byte_buffer& bundle : reassembled_) bundle.release();
}

}  // namespace herald::detail
