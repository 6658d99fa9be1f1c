#pragma once

#include <herald/detail/export.h>
#include <herald/notifier.hpp>

#include <cstddef>
#include <functional>
#include <iosfwd>

namespace herald::detail {

/// Begins the message to a receiver. Its stream serves until the next is begun.
using open_message = std::function<std::ostream&(int receiver)>;

/// `herald::exchange` without its type, or cereal. `read_one` must read its whole message. The streams take
/// only blocks of bytes.
HERALD_API void exchange_objects(const notifier& n, std::size_t object_size,
                                 const std::function<void(const open_message&)>& write_all,
                                 const std::function<void(int sender, std::istream& message)>& read_one);

}  // namespace herald::detail
