#include <herald/harness/recording.hpp>

#include "harness/recorded_rounds.hpp"
#include "harness/text.hpp"

#include <algorithm>
#include <filesystem>

namespace herald::harness {
namespace {

// The harness numbers ranks as the whole job does, and each group's contender as its group does.
class by_group final : public contender {
 public:
  by_group(std::shared_ptr<const recorded_rounds> all, std::shared_ptr<contender> whole,
           const contender_factory& make)
      : contender{whole->id()}, all_{std::move(all)}, whole_{std::move(whole)} {
    for (const rank_group& group : all_->groups) players_.push_back(group.comm ? make(*group.comm) : whole_);
  }

  void exchange(const request& in, response& out) override {
    const std::optional<std::size_t> number = all_->rounds[in.round % all_->rounds.size()].group;
    if (!number) return out.senders.clear();
    last_ = players_[*number].get();
    const rank_group& group = all_->groups[*number];
    if (!group.comm) return play(in, out);

    request local = in;
    local.receivers = within(group, in.receivers, receivers_);
    local.known_senders = within(group, in.known_senders, senders_);
    play(local, out);
    for (int& sender : in.asked.kind == api::notify ? std::span{out.senders} : out.messages.raw().senders()) {
      sender = group.members.at(sender);
    }
  }

  std::string refusal(const outline& calls) const override { return whole_->refusal(calls); }
  std::string description() const override { return last_->description(); }
  std::optional<std::size_t> inline_bytes() const override { return last_->inline_bytes(); }
  std::string last_variant() const override { return last_->last_variant(); }

  std::optional<herald::counters> counters() const override {
    if (!whole_->counters()) return std::nullopt;
    herald::counters sum;
    for (const std::shared_ptr<contender>& player : players_) {
      const herald::counters part = player->counters().value_or(herald::counters{});
      sum.calls += part.calls;
      sum.mpi_messages += part.mpi_messages;
      sum.mpi_bytes += part.mpi_bytes;
    }
    return sum;
  }

 private:
  void play(const request& in, response& out) {
    in.senders_known ? last_->exchange_known(in, out) : last_->exchange(in, out);
  }

  static std::span<const int> within(const rank_group& group, std::span<const int> ranks,
                                     std::vector<int>& local) {
    local.clear();
    for (const int rank : ranks)
      local.push_back(
          static_cast<int>(std::ranges::lower_bound(group.members, rank) - group.members.begin()));
    return local;
  }

  std::shared_ptr<const recorded_rounds> all_;  // Its communicators outlive the contenders.
  std::shared_ptr<contender> whole_;
  contenders players_;
  contender* last_ = whole_.get();
  std::vector<int> receivers_;
  std::vector<int> senders_;
};

}  // namespace

bool recording::is_at(MPI_Comm comm, const std::string& path) {
  std::error_code absent;
  return on_any_rank(comm, std::filesystem::is_directory(path, absent));
}

recording::recording(recorded_rounds rounds) : all_{std::make_shared<recorded_rounds>(std::move(rounds))} {}

recording::recording(MPI_Comm comm, const std::string& path, bool for_peers)
    : recording{read_rounds(comm, path, for_peers)} {}

pattern recording::as_pattern() const {
  const std::string path = all_->path.substr(0, all_->path.find_last_not_of('/') + 1);
  return {
      .name = path.substr(path.rfind('/') + 1),
      .sends = [all = all_](const occasion& at) { return all->rounds[at.round % all->rounds.size()].sent; },
      .arguments = "--replay " + shell_word(all_->path),
      .own_calls = {{api::payloadv}},
      .rounds = all_->rounds.size(),
      .read_as = all_->read_as,
      .outline_of =
          [all = all_](std::uint64_t round) { return all->rounds[round % all->rounds.size()].calls; }};
}

// The contender on all ranks comes first, since a library such as PETSc starts on all of them.
std::shared_ptr<contender> recording::contender_for(const contender_factory& make) const {
  return std::make_shared<by_group>(all_, make(all_->comm), make);
}

std::optional<recording> recording::following(
    const std::function<bool(std::size_t, std::size_t)>& wanted) const {
  recorded_rounds some{.comm = all_->comm, .path = all_->path, .groups = {{}}};
  for (const recorded_round& round : all_->rounds) {
    if (!round.group || all_->groups[*round.group].comm ||
        !wanted(round.previous.receivers, round.previous.bytes))
      continue;
    some.rounds.emplace_back(round).group = 0;
  }
  if (some.rounds.empty()) return std::nullopt;
  return recording{std::move(some)};
}

}  // namespace herald::harness
