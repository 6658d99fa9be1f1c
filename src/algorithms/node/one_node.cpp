#include "algorithms/node/one_node.hpp"

namespace herald::detail {

// Content that rides along is copied twice. Held back, it is copied once, but that takes two more steps.
[[gnu::noinline]] void one_node::hold_back(post& call) const {
  if (call.data == data_kind::fresh) {
    constexpr std::size_t long_content = 2048;
    std::size_t saved = 0;
    for (const parcel& item : call.outgoing) saved += item.label.size > long_content ? item.label.size : 0;
    if (saved > 2 * shared_.direct.least_bytes()) call.carry(long_content);
  } else if (call.data == data_kind::at_rest && shared_.direct.kernel_helps()) {
    // Content for several readers stays in shared memory, where it is written once and read from the cache.
    const auto same = [](const parcel& a, const parcel& b) { return a.content == b.content; };
    for (std::size_t i = 0; i < call.outgoing.size(); ++i) {
      record& label = call.outgoing[i].label;
      if (label.size < shared_.direct.least_bytes() || matches_a_neighbour(call.outgoing, i, same)) continue;
      label.carried = false;
      call.agreed.set(verdict::bulk);
    }
  }
}

}  // namespace herald::detail
