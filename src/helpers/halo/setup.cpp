// Making a halo: each rank tells the owners which entries it wants, and the owners check that they have them.

#include <herald/directory.hpp>

#include "base/fail.hpp"
#include "base/grouping.hpp"
#include "helpers/halo/state.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace herald::detail {
namespace {

using std::to_string;
using integers = std::span<const std::int64_t>;

std::string fault_in_ghosts(std::int64_t owned_count, integers owners, integers indices, int ranks) {
  if (owned_count < 0) return "the owned count " + to_string(owned_count) + " is negative";
  if (owners.size() != indices.size()) {
    return to_string(owners.size()) + " owners have " + to_string(indices.size()) + " indices";
  }
  for (std::size_t i = 0; i < owners.size(); ++i) {
    if (owners[i] < 0 || owners[i] >= ranks) {
      return "owner " + to_string(owners[i]) + " of ghost " + to_string(i) + " is out of range for " +
             to_string(ranks) + " ranks";
    }
    if (indices[i] < 0)
      return "index " + to_string(indices[i]) + " of ghost " + to_string(i) + " is negative";
  }
  return {};
}

/// One message to each owner: this rank's tag, and then the indices that it wants.
struct wishes {
  std::vector<int> owners;
  buffer<std::size_t> values;
  std::vector<std::size_t> offsets{0};
};

class halo_builder {
 public:
  halo_builder(const notifier& n, operation_name operation)
      : n_{n}, arguments_{operation}, halo_{std::make_shared<halo_state>(n)} {}

  std::shared_ptr<halo_state> build(std::int64_t owned_count, integers owners, integers indices,
                                    std::string fault) {
    if (fault.empty()) fault = fault_in_ghosts(owned_count, owners, indices, n_.size());
    if (fault.empty() && !halo_->tag) fault = "too many halos are alive on this communicator";
    halo_->owned_count = owned_count;
    halo_->ghost_count = owners.size();

    const wishes sent = fault.empty() ? list_ghosts(owners, indices) : wishes{};
    const inbox<std::size_t> received = deliver(payloadv_call(sent.owners, sent.values, sent.offsets), fault);
    fault = list_owned(received);

    // The owners answer with their tags.
    const std::vector<std::size_t> tags(received.size(), *halo_->tag);
    const std::span<const int> known_senders = sent.owners;
    call answers = payload_call(received.senders(), tags, 1);
    answers.known_senders = &known_senders;
    for (const auto [owner, tag] : deliver(answers, fault)) connect(owner, tag[0]);

    halo_->neighbours.reserve(neighbours_.size());
    for (auto& [rank, peer] : neighbours_) halo_->neighbours.push_back(std::move(peer));
    halo_->list_neighbours();
    // The list of work in flight may hold the halo until the next wait, which must not keep its memory.
    return {halo_.get(), [kept = halo_](halo_state* unused) { unused->release_memory(); }};
  }

 private:
  inbox<std::size_t> deliver(call input, std::string_view fault) const {
    input.fault = fault;
    input.arguments = &arguments_;
    inbox<std::size_t> received;
    run(n_, input, {.messages = &received.raw()});
    return received;
  }

  wishes list_ghosts(integers owners, integers indices) {
    buffer<int> ranks;
    std::ranges::copy(owners, ranks.reset(owners.size()));
    grouping by_owner;
    by_owner.assign(ranks, n_.size());
    const item_layout words{sizeof(std::size_t)};
    by_owner.measure(words);

    wishes all;
    std::size_t* wish = all.values.reset(by_owner.groups().size() + owners.size());
    for (const grouping::group& each : by_owner.groups()) {
      *wish++ = *halo_->tag;
      by_owner.place(each, reinterpret_cast<std::byte*>(std::exchange(wish, wish + each.count)));
      all.owners.push_back(each.owner);
      all.offsets.push_back(wish - all.values.data());
    }
    by_owner.scatter(std::as_bytes(indices).data(), words);

    buffer<std::size_t> ghosts;
    if (!by_owner.contiguous()) by_owner.list_items(ghosts.reset(owners.size()));
    const std::size_t* next = ghosts.data();
    for (const grouping::group& each : by_owner.groups()) {
      neighbours_[each.owner].ghosts = by_owner.contiguous()
                                           ? index_list{each.first, each.count}
                                           : index_list{{std::exchange(next, next + each.count), each.count}};
    }
    return all;
  }

  /// Returns what is wrong with the others' wishes.
  std::string list_owned(const inbox<std::size_t>& received) {
    for (const auto [rank, wish] : received) {
      const std::span<const std::size_t> indices = wish.subspan(1);
      if (const std::size_t highest = std::ranges::max(indices); highest >= halo_->owned_count) {
        return "index " + to_string(highest) + ", of a ghost on rank " + to_string(rank) +
               ", is out of range for the " + to_string(halo_->owned_count) + " entries that are owned here";
      }
      neighbours_[rank].owned = index_list{indices};
      connect(rank, wish[0]);
    }
    return {};
  }

  void connect(int rank, std::size_t tag) {
    halo_neighbour& peer = neighbours_[rank];
    peer.rank = rank;
    peer.shares_memory = halo_->may_share_memory_with(rank);
    peer.out = {rank, static_cast<int>(tag)};
    peer.in = {rank, peer.shares_memory};
  }

  const notifier& n_;
  collective_arguments arguments_;
  std::shared_ptr<halo_state> halo_;
  std::map<int, halo_neighbour> neighbours_;
};

struct entry_address {
  std::int64_t rank;
  std::int64_t index;
};

std::shared_ptr<halo_state> build_from_ids(const notifier& n, integers owned_ids, integers ghost_ids,
                                           std::string fault) {
  std::vector<std::uint64_t> ids(owned_ids.begin(), owned_ids.end());
  std::vector<entry_address> here(ids.size());
  for (std::size_t i = 0; i < ids.size(); ++i) here[i] = {n.rank(), static_cast<std::int64_t>(i)};
  directory<entry_address> addresses{n};
  addresses.insert(ids, here);

  // The first owner of an id stays in the directory, so a second one finds it there.
  ids.insert(ids.end(), ghost_ids.begin(), ghost_ids.end());
  const std::vector<std::optional<entry_address>> found = addresses.find(ids);
  for (std::size_t i = 0; i < here.size() && fault.empty(); ++i) {
    if (found[i]->rank == here[i].rank && found[i]->index == here[i].index) continue;
    fault = "id " + to_string(owned_ids[i]) + " is owned twice: as entry " + to_string(i) +
            " here, and as entry " + to_string(found[i]->index) + " of rank " + to_string(found[i]->rank);
  }

  std::vector<std::int64_t> owners(ghost_ids.size());
  std::vector<std::int64_t> indices(ghost_ids.size());
  for (std::size_t i = 0; i < ghost_ids.size() && fault.empty(); ++i) {
    if (const std::optional<entry_address>& owner = found[here.size() + i]) {
      owners[i] = owner->rank;
      indices[i] = owner->index;
    } else {
      fault = "nobody owns id " + to_string(ghost_ids[i]) + " of ghost " + to_string(i);
    }
  }
  return halo_builder{n, "halo::from_ids"}.build(std::ssize(owned_ids), owners, indices, std::move(fault));
}

}  // namespace

raw_halo::raw_halo(const notifier& n, std::int64_t owned_count, integers owners, integers indices,
                   std::string_view fault)
    : state_{collectively("halo", [&] {
        return halo_builder{n, "halo"}.build(owned_count, owners, indices, std::string{fault});
      })} {}

raw_halo raw_halo::from_ids(const notifier& n, integers owned_ids, integers ghost_ids,
                            std::string_view fault) {
  return raw_halo{collectively("halo::from_ids",
                               [&] { return build_from_ids(n, owned_ids, ghost_ids, std::string{fault}); })};
}

std::size_t raw_halo::owned_count() const { return state_->owned_count; }
std::size_t raw_halo::ghost_count() const { return state_->ghost_count; }
std::span<const int> raw_halo::senders() const { return state_->senders; }
std::span<const int> raw_halo::receivers() const { return state_->receivers; }

}  // namespace herald::detail
