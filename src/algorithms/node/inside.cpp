#include "algorithms/node/inside.hpp"

namespace herald::detail {

namespace {

shared_stage::cores cores_of(const placement& nodes) {
  using enum shared_stage::cores;
  return !nodes.crowded ? own : nodes.nodes() == 1 ? shared : shared_with_nodes;
}

}  // namespace

inside_node::inside_node(const group& members, segment memory, const placement& nodes)
    : forwarder{members},
      memory_{std::move(memory)},
      stage_{ranks.link, memory_.get(), ranks.rank, ranks.size, cores_of(nodes)},
      loans_{memory_, memory_.get() + loans_start(ranks.size, ranks.rank)},
      direct_{stage_, {memory_.get(), memory_for(ranks.size)}, ranks.size, nodes.crowded},
      holds_all_{nodes.nodes() == 1} {}

// Content that rides along is copied twice. Held back, it is copied once, but that takes two more steps.
void inside_node::hold_back(post& call) const {
  if (call.data == data_kind::fresh) {
    constexpr std::size_t long_content = 2048;
    std::size_t saved = 0;
    for (const parcel& item : call.outgoing) saved += item.label.size > long_content ? item.label.size : 0;
    if (saved > 2 * direct_.least_bytes()) call.carry(long_content);
  } else if (call.data == data_kind::at_rest && direct_.kernel_helps()) {
    // Content for several readers stays in shared memory, where it is written once and read from the cache.
    const auto same = [](const parcel& a, const parcel& b) { return a.content == b.content; };
    for (std::size_t i = 0; i < call.outgoing.size(); ++i) {
      record& label = call.outgoing[i].label;
      if (label.size < direct_.least_bytes() || matches_a_neighbour(call.outgoing, i, same)) continue;
      label.carried = false;
      call.agreed.set(verdict::bulk);
    }
  }
}

task inside_node::forward(post& call) {
  mailer& mail = call.mail;
  leaving_.clear();
  list_mail(mail, leaving_);
  parked_.swap(mail.held);
  mail.held.clear();

  const auto leaves = [&](const parcel& item) { return item.label.via != ranks.rank; };
  here_.clear();
  std::ranges::remove_copy_if(leaving_, std::back_inserter(here_), leaves);
  std::erase_if(leaving_, std::not_fn(leaves));

  return then(stage_.relay(leaving_, here_, call.agreed), [this, &mail] {
    mail.loose = here_;
    return task{};
  });
}

}  // namespace herald::detail
