#pragma once

// Records on the wire: each is followed by its content, if carried, padded to eight bytes.

#include "base/bytes.hpp"
#include "base/parcel.hpp"
#include "mpi/mailer.hpp"

namespace herald::detail {

inline std::size_t wire_size(const record& label) {
  return sizeof(record) + (label.carried ? round_up(label.size, alignof(record)) : 0);
}

inline void append_record(byte_buffer& wire, const record& label, const void* content) {
  const std::size_t size = wire_size(label);
  std::byte* at = extend(wire, size);
  std::memset(at + size - alignof(record), 0, alignof(record));  // No stale memory leaves as padding.
  std::memcpy(at, &label, sizeof label);
  if (label.carried) copy_bytes(at + sizeof label, content, label.size);
}

inline const std::byte* content_of(const record& label) {
  return reinterpret_cast<const std::byte*>(&label + 1);
}

/// `visit` may overwrite the record that it is given, and those before.
template <class Visit>
void for_each_record(byte_buffer& wire, Visit visit) {
  for (std::size_t at = 0; at < wire.size();) {
    auto& label = *reinterpret_cast<record*>(wire.data() + at);
    at += wire_size(label);
    visit(label);
  }
}

template <class Keep>
void keep_records(byte_buffer& wire, Keep keep) {
  std::size_t kept = 0;
  for_each_record(wire, [&](const record& label) {
    if (!keep(label)) return;
    const std::size_t size = wire_size(label);
    std::memmove(wire.data() + kept, &label, size);
    kept += size;
  });
  wire.resize(kept, boost::container::default_init);
}

/// Moves each held record into the frame for `next_hop(record)`, unless that is `self`.
template <class NextHop>
void sort_out(mailer& mail, int self, NextHop next_hop) {
  keep_records(mail.held, [&](const record& label) {
    const int hop = next_hop(label);
    if (hop != self) append(mail.frame(hop), &label, wire_size(label));
    return hop == self;
  });
}

/// The same, straight to each record's goal.
inline void sort_out(mailer& mail, int self) {
  sort_out(mail, self, [](const record& label) { return label.via; });
}

}  // namespace herald::detail
