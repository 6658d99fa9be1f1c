#include "traffic.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <fstream>
#include <random>
#include <span>

namespace stress {
namespace {

// The multiplier carries every bit of the position into the top byte, so a piece that lands elsewhere shows.
unsigned char byte_at(int sender, std::size_t index, std::uint64_t round, std::size_t position) {
  const std::uint64_t place = position + index * 1'000'003 + round * 7919 + sender * std::uint64_t{104'729};
  return static_cast<unsigned char>(place * 0x9e3779b97f4a7c15 >> 56);
}

bool holds(std::span<const unsigned char> data, int sender, std::size_t index, std::uint64_t round) {
  for (std::size_t i = 0; i < data.size(); ++i) {
    if (data[i] != byte_at(sender, index, round, i)) return false;
  }
  return true;
}

herald::inbox<unsigned char> send(herald::notifier& n, const std::vector<message>& mine,
                                  std::uint64_t round) {
  std::vector<int> receivers;
  std::vector<std::size_t> offsets{0};
  for (const message& one : mine) {
    receivers.push_back(one.receiver);
    offsets.push_back(offsets.back() + one.bytes);
  }
  std::vector<unsigned char> values(offsets.back());
  const int me = n.rank();
  for (std::size_t index = 0; index < mine.size(); ++index) {
    const std::span data = std::span{values}.subspan(offsets[index], mine[index].bytes);
    for (std::size_t i = 0; i < data.size(); ++i) data[i] = byte_at(me, index, round, i);
  }
  return n.notify_payloadv(receivers, values, offsets);
}

}  // namespace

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

bool delivers(herald::notifier& n, const pattern& sent, std::uint64_t round) {
  const int me = n.rank();
  const herald::inbox<unsigned char> arrived = send(n, sent(me), round);

  std::size_t next = 0;
  for (int sender = 0; sender < n.size(); ++sender) {
    const std::vector<message> theirs = sent(sender);
    for (std::size_t index = 0; index < theirs.size(); ++index) {
      if (theirs[index].receiver != me) continue;
      if (next == arrived.size() || arrived.senders()[next] != sender) return false;
      const std::span data = arrived[next++];
      if (data.size() != theirs[index].bytes || !holds(data, sender, index, round)) return false;
    }
  }
  return next == arrived.size();
}

bool delivers_a_few_rounds(herald::notifier& n) {
  bool right = true;
  for (int round = 0; round < 6; ++round) {
    right &= delivers(n, changing(n.size(), round, round % 3 == 2 ? 100'000 : 100), round);
  }
  return right;
}

void with_each_algorithm(MPI_Comm comm, const std::function<void(herald::notifier&)>& test,
                         const herald::options& settings) {
  for (const std::string& name : herald::algorithm_names()) {
    INFO("algorithm ", name);
    herald::notifier n{comm, herald::parse_algorithm(name), settings};
    test(n);
  }
}

std::size_t memory_bytes(const std::string& field) {
  std::ifstream status{"/proc/self/status"};
  std::string word;
  while (status >> word && word != field + ":") {
  }
  std::size_t kibibytes = 0;
  REQUIRE(static_cast<bool>(status >> kibibytes));
  return kibibytes << 10;
}

}  // namespace stress
