// The two peers that find their senders with MPI_Alltoall. A slot holds 0 for no message, or its length
// plus 1.

#include "peers/peer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <cstring>

namespace herald::bench {
namespace {

using header = std::uint32_t;

class inline_all_to_all final : public peer {
 public:
  using peer::peer;

  std::string description() const override { return "all-to-all with the payload inline"; }
  std::optional<std::size_t> inline_bytes() const override { return std::nullopt; }

  std::string refusal(const harness::outline& calls) const override {
    const double moved = 1.0 * ranks * ranks * static_cast<double>(calls.longest_bytes);
    const bool wasteful = moved > 64e6 && moved > 4 * static_cast<double>(calls.total_bytes);
    if (!wasteful && moved / ranks < 1e9) return peer::refusal(calls);
    return fmt::format("its slots would hold {:.0f} MB to deliver {:.0f} MB", moved / 1e6,
                       static_cast<double>(calls.total_bytes) / 1e6);
  }

  void exchange(const request& in, response& out) override {
    const std::size_t slot = sizeof(header) + in.longest_bytes;
    std::byte* const sent = room(sent_, slot * ranks);
    std::byte* const received = room(received_, slot * ranks);
    for (int to = 0; to < ranks; ++to) std::memset(sent + slot * to, 0, sizeof(header));
    for (std::size_t i = 0; i < in.receivers.size(); ++i) {
      std::byte* const place = sent + slot * in.receivers[i];
      const auto mark = static_cast<header>(in.message(i).size() + 1);
      std::memcpy(place, &mark, sizeof mark);
      std::copy_n(in.message(i).data(), mark - 1, place + sizeof mark);
    }
    MPI_Alltoall(sent, static_cast<int>(slot), MPI_BYTE, received, static_cast<int>(slot), MPI_BYTE, comm);
    for (int from = 0; from < ranks; ++from) {
      header mark = 0;
      std::memcpy(&mark, received + slot * from, sizeof mark);
      if (mark != 0) arrivals.push_back({from, mark - 1, received + slot * from + sizeof mark});
    }
    deliver_arrivals(in.asked.kind, out);
  }

 private:
  std::vector<std::byte> sent_;
  std::vector<std::byte> received_;
};

class sizes_all_to_all final : public peer {
 public:
  using peer::peer;

  std::string description() const override { return "all-to-all of sizes, then point-to-point"; }
  std::optional<std::size_t> inline_bytes() const override { return 0; }

  void exchange(const request& in, response& out) override {
    if (in.asked.kind != api::notify) start_sends(in);
    std::ranges::fill(sent_, 0);
    for (std::size_t i = 0; i < in.receivers.size(); ++i) {
      sent_[in.receivers[i]] = static_cast<header>(in.message(i).size() + 1);
    }
    MPI_Alltoall(sent_.data(), 1, MPI_UINT32_T, received_.data(), 1, MPI_UINT32_T, comm);
    out.senders.clear();
    lengths_.clear();
    for (int from = 0; from < ranks; ++from) {
      if (received_[from] == 0) continue;
      out.senders.push_back(from);
      lengths_.push_back(received_[from] - 1);
    }
    if (in.asked.kind != api::notify) receive_from(in, out.senders, out, lengths_);
  }

 private:
  std::vector<header> sent_ = std::vector<header>(ranks);
  std::vector<header> received_ = sent_;
  std::vector<std::size_t> lengths_;
};

}  // namespace

void add_all_to_all_peers(std::vector<peer_entry>& peers) {
  peers.push_back(entry_for<inline_all_to_all>("mpi-alltoall"));
  peers.push_back(entry_for<sizes_all_to_all>("mpi-pex"));
}

}  // namespace herald::bench
