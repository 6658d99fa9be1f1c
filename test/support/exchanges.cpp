#include "support/exchanges.hpp"

#include "support/world.hpp"

#include <random>

namespace test {
namespace {

// The multiplier carries every bit of the position into the top byte, so a piece that lands elsewhere shows.
std::byte byte_at(int sender, std::size_t index, std::uint64_t round, std::size_t position) {
  const std::uint64_t place = position + index * 1'000'003 + round * 7919 + sender * std::uint64_t{104'729};
  return static_cast<std::byte>(place * 0x9e3779b97f4a7c15 >> 56);
}

bool holds(std::span<const std::byte> data, int sender, std::size_t index, std::uint64_t round) {
  for (std::size_t i = 0; i < data.size(); ++i) {
    if (data[i] != byte_at(sender, index, round, i)) return false;
  }
  return true;
}

}  // namespace

void fill(std::span<std::byte> data, int sender, std::size_t index, std::uint64_t round) {
  for (std::size_t i = 0; i < data.size(); ++i) data[i] = byte_at(sender, index, round, i);
}

pattern ring(int ranks, std::size_t bytes) {
  return [=](int sender) { return std::vector<message>{{(sender + 1) % ranks, bytes}}; };
}

pattern changing(int ranks, std::uint64_t round, std::size_t max_bytes) {
  return [=](int sender) {
    std::minstd_rand random{(round * ranks + sender + 1) * 0x9e3779b97f4a7c15 >> 33};
    std::vector<message> messages(random() % 4);
    for (message& one : messages) one = {static_cast<int>(random() % ranks), random() % (max_bytes + 1)};
    return messages;
  };
}

bool are_right(std::span<const int> senders,
               const std::function<std::span<const std::byte>(std::size_t)>& data_of, MPI_Comm comm,
               const pattern& sent, std::uint64_t round) {
  const int here = rank(comm);
  std::size_t next = 0;
  for (int sender = 0; sender < ranks(comm); ++sender) {
    const std::vector<message> theirs = sent(sender);
    for (std::size_t index = 0; index < theirs.size(); ++index) {
      if (theirs[index].receiver != here) continue;
      if (next == senders.size() || senders[next] != sender) return false;
      const std::span data = data_of(next++);
      if (data.size() != theirs[index].bytes || !holds(data, sender, index, round)) return false;
    }
  }
  return next == senders.size();
}

bool delivers(herald::notifier& n, const pattern& sent, std::uint64_t round) {
  const auto [receivers, values, offsets] = compose<std::byte>(sent, n.rank(), round);
  return is_right(n.notify_payloadv(receivers, values, offsets), n.comm(), sent, round);
}

bool delivers_a_few_rounds(herald::notifier& n) {
  bool right = true;
  for (int round = 0; round < 6; ++round) {
    right &= delivers(n, changing(n.size(), round, round % 3 == 2 ? 100'000 : 100), round);
  }
  return right;
}

}  // namespace test
