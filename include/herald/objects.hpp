#pragma once

// Objects that cereal can serialise. This is the only header that needs cereal, so herald.hpp leaves it out.

#include <herald/detail/export.h>
#include <herald/notifier.hpp>

#if !__has_include(<cereal/cereal.hpp>)
#error "<herald/objects.hpp> needs cereal, which Debian and Ubuntu call libcereal-dev"
#else
#include <cereal/archives/binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/complex.hpp>
#include <cereal/types/deque.hpp>
#include <cereal/types/list.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/memory.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/set.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/tuple.hpp>
#include <cereal/types/unordered_map.hpp>
#include <cereal/types/unordered_set.hpp>
#include <cereal/types/utility.hpp>
#include <cereal/types/variant.hpp>
#include <cereal/types/vector.hpp>

#include <herald/detail/object_streams.hpp>

#include <map>

namespace herald {

/// Sends each object to the rank that is its key, and returns those that arrive, by sender.
///
/// Collective, at the cost of one `notify_payloadv`. An exception while an object is written throws
/// `herald::error` on every rank. One while it is read reaches only the rank that reads.
template <class Object>
std::map<int, Object> exchange(const notifier& n, const std::map<int, Object>& by_receiver) {
  std::map<int, Object> by_sender;
  // Each message has its own archive, as an archive writes shared pointers and class versions only once.
  detail::exchange_objects(
      n, sizeof(Object),
      [&](const detail::open_message& message_to) {
        for (const auto& [receiver, object] : by_receiver)
          cereal::BinaryOutputArchive{message_to(receiver)}(object);
      },
      [&](int sender, std::istream& message) {
        cereal::BinaryInputArchive{message}(by_sender.try_emplace(by_sender.end(), sender)->second);
      });
  return by_sender;
}

}  // namespace herald
#endif
