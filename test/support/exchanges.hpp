#pragma once

// Exchanges whose result each rank can work out alone, for patterns too large or too odd for the harness.

#include <herald/herald.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace test {

struct message {
  int receiver;
  std::size_t bytes;
};

/// What any rank sends.
using pattern = std::function<std::vector<message>(int sender)>;

/// One message to the next rank.
pattern ring(int ranks, std::size_t bytes);

/// Up to three messages of up to `max_bytes`, to receivers that change with the round.
pattern changing(int ranks, std::uint64_t round, std::size_t max_bytes);

/// Fills a message with bytes that depend on its sender, its place in that sender's list, and the round.
void fill(std::span<std::byte> data, int sender, std::size_t index, std::uint64_t round);

/// The arguments of one `notify_payloadv`.
template <class T>
struct mail_of {
  std::vector<int> receivers;
  std::vector<T> values;
  std::vector<std::size_t> offsets{0};
};

template <class T>
mail_of<T> compose(const pattern& sent, int sender, std::uint64_t round) {
  mail_of<T> made;
  for (const auto [receiver, bytes] : sent(sender)) {
    made.receivers.push_back(receiver);
    made.offsets.push_back(made.offsets.back() + bytes / sizeof(T));
  }
  made.values.resize(made.offsets.back());
  for (std::size_t i = 0; i < made.receivers.size(); ++i) {
    const std::span data{made.values.data() + made.offsets[i], made.offsets[i + 1] - made.offsets[i]};
    fill(std::as_writable_bytes(data), sender, i, round);
  }
  return made;
}

/// Whether these are exactly the messages that `compose` makes for this rank.
bool are_right(std::span<const int> senders,
               const std::function<std::span<const std::byte>(std::size_t)>& data_of, MPI_Comm comm,
               const pattern& sent, std::uint64_t round);

template <class T>
bool is_right(const herald::inbox<T>& got, MPI_Comm comm, const pattern& sent, std::uint64_t round) {
  return are_right(got.senders(), [&](std::size_t i) { return std::as_bytes(got[i]); }, comm, sent, round);
}

/// Sends bytes that depend on the round, and says whether exactly the right ones arrived. Collective.
bool delivers(herald::notifier& n, const pattern& sent, std::uint64_t round = 0);

/// Enough calls for "auto" to settle and for every buffer to be reused, with small and large messages.
bool delivers_a_few_rounds(herald::notifier& n);

}  // namespace test
