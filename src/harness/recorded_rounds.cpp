// In each round, every rank offers its next call, and a call is played once all ranks of its communicator
// offer it. That keeps every rank's order. Where there is none to keep, because ranks started calls on
// several communicators in different orders, the lowest rank decides.

#include "harness/recorded_rounds.hpp"

#include "harness/recorded_calls.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <map>
#include <utility>

namespace herald::harness {
namespace {

// What a rank tells the others about its next call.
struct offer {
  std::uint64_t communicator = 0;  // 0: it has no call left.
  std::size_t payload_bytes = 0;
  std::size_t longest_bytes = 0;
  std::size_t total_bytes = 0;
  std::uint32_t receivers = 0;
  std::uint32_t members = 0;
  recorded_kind kind{};
  bool ascending = true;
  bool repeats = false;
  bool needs_group = false;
};

// All offers for one communicator.
struct meeting {
  offer first;
  std::uint32_t present = 0;
  bool is_good = true;
  bool repeats = false;

  bool is_complete() const { return present == first.members; }
};

std::vector<recorded_message> joined_by_receiver(std::vector<recorded_message> messages) {
  std::ranges::sort(messages, {}, &recorded_message::receiver);
  std::vector<recorded_message> joined;
  for (const recorded_message& each : messages) {
    if (joined.empty() || joined.back().receiver != each.receiver) joined.push_back({each.receiver});
    joined.back().bytes += each.bytes;
  }
  return joined;
}

recorded_calls read_own_file(MPI_Comm comm, const std::string& path) {
  recorded_calls own;
  const auto agree = [&](const std::string& fault) {
    if (const std::string first = first_text(comm, fault); !first.empty()) throw error{first};
  };
  std::string fault;
  try {
    own = read_recorded_calls(path, rank_in(comm), size_of(comm));
  } catch (const std::runtime_error& cause) {
    fault = cause.what();
  }
  agree(fault);

  const std::vector<char> has_file = from_all(comm, static_cast<char>(own.has_file));
  if (std::ranges::count(has_file, 1) == 0) fault = path + " holds no recording";
  for (const recorded_communicator& each : own.communicators) {
    const auto absent = std::ranges::find_if(each.members, [&](int rank) { return has_file[rank] == 0; });
    if (absent == each.members.end()) continue;
    fault = fmt::format("the recording {} is damaged: {} is missing", path,
                        detail::recording_format::file_of(path, *absent));
  }
  agree(fault);
  return own;
}

class round_maker {
 public:
  round_maker(MPI_Comm comm, const std::string& path, bool ascending)
      : made_{comm, path},
        ascending_{ascending},
        own_{read_own_file(comm, path)},
        previous_(own_.communicators.size()) {
    std::ranges::move(own_.calls, std::back_inserter(waiting_));
    for (recorded_communicator& each : own_.communicators) std::ranges::sort(each.members);
  }

  recorded_rounds make() {
    for (std::uint64_t awaited = 0;;) {
      const std::vector<offer> offers = from_all(made_.comm, next_offer());
      const auto lowest = std::ranges::find_if(offers, &offer::communicator);
      if (lowest == offers.end()) break;
      const std::map<std::uint64_t, meeting> meetings = meetings_of(offers);
      if (std::ranges::any_of(meetings, [](const auto& entry) { return entry.second.is_complete(); })) {
        add_round(offers, meetings);
        awaited = 0;
      } else if (std::exchange(awaited, lowest->communicator) != lowest->communicator) {
        const auto call =
            std::ranges::find(waiting_, awaited, [&](const recorded_call& each) { return id_of(each); });
        if (call != waiting_.end()) std::rotate(waiting_.begin(), call, call + 1);
      } else {  // One of its ranks has recorded no more.
        has_loose_ends_ = true;
        std::erase_if(waiting_, [&](const recorded_call& each) { return id_of(each) == awaited; });
      }
    }
    if (made_.rounds.empty())
      throw error{fmt::format("the recording {} holds no call that all its ranks made", made_.path)};
    made_.read_as = description();
    return std::move(made_);
  }

 private:
  std::uint64_t id_of(const recorded_call& call) const { return own_.communicators[call.communicator].id; }
  const std::vector<int>& next_members() const {
    return own_.communicators[waiting_.front().communicator].members;
  }

  offer next_offer() const {
    if (waiting_.empty()) return {};
    const recorded_call& next = waiting_.front();
    const std::vector<recorded_message> joined = joined_by_receiver(next.messages);
    offer made{.communicator = id_of(next),
               .payload_bytes = next.payload_bytes,
               .receivers = static_cast<std::uint32_t>(joined.size()),
               .members = static_cast<std::uint32_t>(next_members().size()),
               .kind = next.kind,
               .ascending = std::ranges::equal(joined, next.messages, {}, &recorded_message::receiver,
                                               &recorded_message::receiver),
               .repeats = joined.size() < next.messages.size(),
               .needs_group = !group_numbers_.contains(next_members())};
    for (const recorded_message& each : joined) {
      made.longest_bytes = std::max(made.longest_bytes, each.bytes);
      made.total_bytes += each.bytes;
    }
    return made;
  }

  static std::map<std::uint64_t, meeting> meetings_of(std::span<const offer> offers) {
    std::map<std::uint64_t, meeting> meetings;
    for (const offer& each : offers) {
      if (each.communicator == 0) continue;
      meeting& its = meetings.try_emplace(each.communicator, meeting{each}).first->second;
      ++its.present;
      its.repeats |= each.repeats;
      its.is_good &= each.kind != recorded_kind::bad_input && each.kind == its.first.kind &&
                     each.payload_bytes == its.first.payload_bytes;
    }
    return meetings;
  }

  void add_round(std::span<const offer> offers, const std::map<std::uint64_t, meeting>& meetings) {
    recorded_round round;
    call_extent extent;
    bool needs_groups = false;
    for (const offer& each : offers) {
      if (each.communicator == 0) continue;
      const meeting& its = meetings.at(each.communicator);
      if (!its.is_complete() || !its.is_good) continue;
      needs_groups |= each.needs_group;
      was_reordered_ |= ascending_ && !each.ascending;
      round.calls.ascending &= ascending_ || each.ascending;
      round.calls.total_bytes += each.total_bytes;
      extent = {std::max<std::size_t>(extent.receivers, each.receivers),
                std::max(extent.bytes, each.longest_bytes)};
    }
    round.calls.longest_bytes = extent.bytes;
    const std::uint64_t played_before = played_;
    for (const auto& [id, each] : meetings) {
      if (each.is_complete()) ++(each.is_good ? played_ : failed_);
    }

    const meeting* own = waiting_.empty() ? nullptr : &meetings.at(id_of(waiting_.front()));
    const bool plays = own != nullptr && own->is_complete() && own->is_good;
    if (needs_groups) add_group(plays && !group_numbers_.contains(next_members()));
    if (plays) take_next_call(round, *own, extent);
    if (own != nullptr && own->is_complete()) waiting_.pop_front();
    if (played_ != played_before) made_.rounds.push_back(std::move(round));
  }

  // Collective.
  void add_group(bool joins) {
    const int ranks = size_of(made_.comm);
    std::shared_ptr<owned_comm> comm;
    if (!joins || std::ssize(next_members()) < ranks)
      comm = std::make_shared<owned_comm>(made_.comm, joins ? next_members()[0] : ranks, 0);
    if (!joins) return;
    group_numbers_[next_members()] = made_.groups.size();
    made_.groups.push_back({next_members(), comm});
  }

  void take_next_call(recorded_round& round, const meeting& own, call_extent extent) {
    const recorded_call& next = waiting_.front();
    round.group = group_numbers_.at(next_members());
    round.previous = std::exchange(previous_[next.communicator], extent);
    round.calls.senders_known =
        next.kind == recorded_kind::known_senders || next.kind == recorded_kind::collective_step;
    const bool joins = ascending_ || round.calls.senders_known;
    round.calls.asked = {api::payloadv};
    if (next.kind == recorded_kind::notify) round.calls.asked = {api::notify};
    if (next.kind == recorded_kind::payload && !(joins && own.repeats))
      round.calls.asked = {api::payload, next.payload_bytes};
    for (const recorded_message& each : joins ? joined_by_receiver(next.messages) : next.messages)
      round.sent.add(each.receiver, each.bytes);
  }

  std::string description() const {
    using detail::recording_format::ending;
    std::string text = fmt::format("a recording of {} calls", played_);
    if (played_ != made_.rounds.size()) text += fmt::format(", played in {} rounds", made_.rounds.size());
    if (failed_ != 0) text += fmt::format("; {} more had bad input, and are left out", failed_);
    if (on_any_rank(made_.comm, own_.end == ending::at_limit))
      text += "; it reached its size limit, so later calls are missing";
    if (on_any_rank(made_.comm, own_.end == ending::disk_full))
      text += "; its disk was full, so later calls are missing";
    if (has_loose_ends_) text += "; calls that only some ranks recorded are left out";
    if (was_reordered_) text += "; receivers are sorted and repeats joined, as the peers need them";
    return text;
  }

  recorded_rounds made_;
  bool ascending_;
  recorded_calls own_;
  std::vector<call_extent> previous_;
  std::deque<recorded_call> waiting_;
  std::map<std::vector<int>, std::size_t> group_numbers_;
  std::uint64_t played_ = 0;
  std::uint64_t failed_ = 0;
  bool has_loose_ends_ = false;
  bool was_reordered_ = false;
};

}  // namespace

recorded_rounds read_rounds(MPI_Comm comm, const std::string& path, bool ascending) {
  return round_maker{comm, path, ascending}.make();
}

}  // namespace herald::harness
