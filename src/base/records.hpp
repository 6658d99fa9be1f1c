#pragma once

// Records on the wire: each is followed by its content, if carried, padded to eight bytes.

#include "base/bytes.hpp"
#include "base/parcel.hpp"

#include <span>
#include <vector>

namespace herald::detail {

inline std::size_t wire_size(const record& label) {
  return sizeof(record) + (label.carried ? round_up(label.size, alignof(record)) : 0);
}

/// Returns the end of what it wrote.
inline std::byte* write_record(std::byte* at, const record& label, const void* content) {
  std::byte* const end = at + wire_size(label);
  std::memset(end - alignof(record), 0, alignof(record));  // No stale memory leaves as padding.
  std::memcpy(at, &label, sizeof label);
  if (label.carried) copy_bytes(at + sizeof label, content, label.size);
  return end;
}

inline void append_record(byte_buffer& wire, const record& label, const void* content) {
  write_record(extend(wire, wire_size(label)), label, content);
}

inline const std::byte* content_of(const record& label) {
  return reinterpret_cast<const std::byte*>(&label + 1);
}

/// `visit` may overwrite the record that it is given, and those before.
template <class Bytes, class Visit>
void for_each_record(Bytes&& wire, Visit visit) {
  using label_type =
      std::conditional_t<std::is_same_v<decltype(wire.data()), std::byte*>, record, const record>;
  for (std::size_t at = 0; at < wire.size();) {
    auto& label = *reinterpret_cast<label_type*>(wire.data() + at);
    at += wire_size(label);
    visit(label);
  }
}

/// Appends parcels that point into `wire`.
template <class Bytes>
void list_records(const Bytes& wire, std::vector<parcel>& list) {
  for_each_record(wire, [&](const record& label) { list.push_back({label, content_of(label)}); });
}

template <class Keep>
void keep_records(byte_buffer& wire, Keep keep) {
  std::size_t kept = 0;
  for_each_record(wire, [&](const record& label) {
    if (keep(label))
      kept += shift_bytes({reinterpret_cast<const std::byte*>(&label), wire_size(label)}, &wire[kept]).size();
  });
  wire.resize(kept, boost::container::default_init);
}

}  // namespace herald::detail
