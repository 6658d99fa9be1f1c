#include "harness/oracle.hpp"

#include "harness/world.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

namespace herald::harness {
namespace {

constexpr int envelope_bytes = sizeof(envelope);

// Hands each rank the envelopes addressed to it, in the order in which rank 0 holds them.
std::vector<envelope> sort_and_scatter(MPI_Comm comm, const std::vector<envelope>& listed) {
  std::vector<std::vector<envelope>> by_receiver(rank_in(comm) == 0 ? size_of(comm) : 0);
  for (const envelope& each : listed) by_receiver[each.receiver].push_back(each);
  std::vector<envelope> all;
  std::vector<int> counts;
  for (const std::vector<envelope>& pile : by_receiver) {
    all.insert(all.end(), pile.begin(), pile.end());
    counts.push_back(static_cast<int>(pile.size()) * envelope_bytes);
  }
  int own_bytes = 0;
  MPI_Scatter(counts.data(), 1, MPI_INT, &own_bytes, 1, MPI_INT, 0, comm);
  std::vector<envelope> own(own_bytes / envelope_bytes);
  MPI_Scatterv(all.data(), counts.data(), starts_of(counts).data(), MPI_BYTE, own.data(), own_bytes, MPI_BYTE,
               0, comm);
  return own;
}

std::string sender_difference(std::span<const int> expected, std::span<const int> got) {
  const auto [wanted, found] = std::ranges::mismatch(expected, got);
  const auto index = wanted - expected.begin();
  if (wanted == expected.end()) {
    return found == got.end() ? ""
                              : fmt::format("entry {}, from rank {}, should not be there", index, *found);
  }
  if (found == got.end()) return fmt::format("entry {}, from rank {}, is missing", index, *wanted);
  return fmt::format("entry {} is from rank {}, and should be from rank {}", index, *found, *wanted);
}

std::uint64_t item_at(std::span<const std::byte> message, std::size_t item, std::size_t item_bytes) {
  const std::span<const std::byte> rest = message.subspan(item * item_bytes);
  std::uint64_t value = 0;
  std::memcpy(&value, rest.data(), std::min({item_bytes, rest.size(), sizeof value}));
  return value;
}

std::string content_difference(std::span<const std::byte> expected, std::span<const std::byte> got,
                               std::size_t item_bytes) {
  if (expected.empty() || std::memcmp(expected.data(), got.data(), expected.size()) == 0) return {};
  const std::size_t item = (std::ranges::mismatch(expected, got).in1 - expected.begin()) / item_bytes;
  return fmt::format("item {} is {}, and should be {}", item, item_at(got, item, item_bytes),
                     item_at(expected, item, item_bytes));
}

}  // namespace

void append_envelopes(std::vector<envelope>& list, const messages& sent, int sender, std::uint64_t round) {
  for (std::size_t i = 0; i < sent.ranks.size(); ++i) {
    list.push_back({round, sender, sent.ranks[i], sent.length(i)});
  }
}

std::vector<envelope> gather(MPI_Comm comm, const std::vector<envelope>& own) {
  const int own_bytes = static_cast<int>(own.size()) * envelope_bytes;
  std::vector<int> counts(rank_in(comm) == 0 ? size_of(comm) : 0);
  MPI_Gather(&own_bytes, 1, MPI_INT, counts.data(), 1, MPI_INT, 0, comm);
  const std::vector<int> starts = starts_of(counts);
  std::vector<envelope> all(starts.back() / envelope_bytes);
  MPI_Gatherv(own.data(), own_bytes, MPI_BYTE, all.data(), counts.data(), starts.data(), MPI_BYTE, 0, comm);
  return all;
}

std::vector<envelope> arriving_envelopes(MPI_Comm comm, const std::vector<envelope>& sent) {
  return sort_and_scatter(comm, gather(comm, sent));
}

// MPI keeps the order of one sender's messages, which is the order that the contract asks for.
void send_plainly(MPI_Comm comm, const request& in, const messages& arriving, std::span<std::byte> into,
                  std::vector<MPI_Request>& requests) {
  requests.clear();
  for (std::size_t i = 0; i < arriving.ranks.size(); ++i) {
    if (arriving.length(i) == 0) continue;
    MPI_Irecv(&into[arriving.offsets[i]], static_cast<int>(arriving.length(i)), MPI_BYTE, arriving.ranks[i],
              0, comm, &requests.emplace_back());
  }
  for (std::size_t i = 0; i < in.receivers.size(); ++i) {
    if (in.message(i).empty()) continue;
    MPI_Isend(in.message(i).data(), static_cast<int>(in.message(i).size()), MPI_BYTE, in.receivers[i], 0,
              comm, &requests.emplace_back());
  }
  MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
}

std::string first_difference(const messages& expected, const response& got, api kind,
                             std::size_t item_bytes) {
  if (kind == api::notify) return sender_difference(expected.ranks, got.senders);
  std::string difference = sender_difference(expected.ranks, got.messages.senders());
  if (!difference.empty()) return difference;
  if (got.messages.offsets()[0] != 0) return "the offsets do not start at 0";

  for (std::size_t i = 0; i < expected.ranks.size(); ++i) {
    const std::size_t length = got.messages.offsets()[i + 1] - expected.offsets[i];
    if (length == expected.length(i)) {
      difference = content_difference(std::span{expected.values}.subspan(expected.offsets[i], length),
                                      got.messages[i], item_bytes);
    } else {
      difference = fmt::format("it has {} bytes, and should have {}", length, expected.length(i));
    }
    if (!difference.empty())
      return fmt::format("entry {}, from rank {}: {}", i, expected.ranks[i], difference);
  }
  return {};
}

}  // namespace herald::harness
