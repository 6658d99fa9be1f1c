// The shared-memory protocol under ThreadSanitizer, with threads standing in for ranks. x86 hides a missing
// acquire or release; ThreadSanitizer checks the C++ memory model, which ARM and POWER follow.

#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>

#include <sys/mman.h>

#include <cstdlib>
#include <random>
#include <thread>

#include <herald/detail/hash.hpp>

#include "base/fail.hpp"
#include "shared/direct_copy.hpp"

using namespace herald::detail;

void herald::detail::fail(std::string_view /*cause*/) noexcept { std::abort(); }

namespace {

constexpr int rounds = 200;
constexpr std::size_t longest = 700000;

// Empty for no parcel. Sizes fit a slot, need the shelf, or (rarely) overflow it.
std::vector<std::byte> content(int round, int from, int to) {
  const std::size_t pick = mix(mix(mix(1, round), from), to);
  const std::size_t size = pick % 3 == 0 ? 0 : pick % 61 == 1 ? longest : pick % 5 == 1 ? 3000 : 8;
  std::vector<std::byte> data(size);
  if (size > 0) std::memset(data.data(), static_cast<int>(pick >> 40), size);
  return data;
}

// The boards, and room for so many ranks to receive from all.
std::size_t memory_for(int size, int receivers) {
  return boards::memory_for(size) + receivers * size * longest;
}

class thread_rank {
 public:
  thread_rank(std::span<std::byte> memory, int rank, int size)
      : rank_{rank},
        size_{size},
        random_(rank + 1),
        loan_{memory.data() + memory_for(size, rank)},
        stage_{waiter_,
               {memory.data(), rank, size},
               size == 2 ? shared_stage::cores::own : shared_stage::cores::shared_with_nodes},
        direct_{stage_, memory, size, false} {
    waiter_.before_stage = &dawdle_;
  }

  /// Whether the round delivered what it should.
  bool play(int round) {
    std::vector<std::vector<std::byte>> sent(size_);
    std::vector<parcel> outgoing;
    for (int to = 0; to < size_; ++to) {
      sent[to] = content(round, rank_, to);
      if (!sent[to].empty())
        outgoing.push_back({{.size = sent[to].size(), .carried = true, .via = to}, sent[to].data()});
    }
    const auto loudest = static_cast<std::uint8_t>(round % 100);
    verdict agreed{.size = rank_ == round % size_ ? loudest : std::uint8_t{0}};
    if (round % 3 == 0 && !outgoing.empty()) {
      outgoing[0].label.carried = false;
      agreed.set(verdict::bulk);
    }
    std::vector<parcel> incoming;
    finish(stage_.exchange(outgoing, incoming, agreed));

    std::vector<std::vector<std::byte>> got(size_);
    transfers bulk;
    bulk.fresh = true;  // Keeps the kernel out, whose copies ThreadSanitizer cannot see.
    for (const auto& [label, data] : incoming) {
      got[label.from].resize(label.size);
      if (label.carried) {
        copy_bytes(got[label.from].data(), data, label.size);
      } else {
        const bool on_loan = round % 2 == 0 && label.from % 2 == 0;
        bulk.receives.push_back(
            {label.from, on_loan ? loan_ + label.from * longest : got[label.from].data(), label.size});
      }
    }
    for (const auto& [label, data] : outgoing) {
      if (!label.carried) bulk.sends.push_back({label.via, data, label.size});
    }
    const auto places = bulk.receives;
    if (agreed.has(verdict::bulk)) finish(direct_.move(bulk));
    for (const auto& [from, place, size] : places) std::memmove(got[from].data(), place, size);
    streamed += places.size();

    bool right = agreed.size == loudest;
    for (int from = 0; from < size_; ++from) right = right && got[from] == content(round, from, rank_);
    return right;
  }

  /// The same for parcels that pass through, of which the longest take several steps.
  bool relay(int round) {
    const std::size_t copies = round % 16 == 0 ? 5 : 1;
    const auto size_from = [&](int from) {
      return copies > 1 && from == 1 ? shared_stage::most_relayed : 24;
    };
    const std::vector<std::byte> sent(size_from(rank_), static_cast<std::byte>(round + rank_));
    std::vector<parcel> outgoing;
    for (std::size_t i = 0; i < copies * size_; ++i) {
      const int via = static_cast<int>(i) % size_;
      outgoing.push_back({{.size = sent.size(), .carried = true, .from = rank_, .via = via}, sent.data()});
    }
    std::vector<parcel> incoming;
    verdict agreed;
    finish(stage_.relay(outgoing, incoming, agreed));
    return incoming.size() == outgoing.size() && std::ranges::all_of(incoming, [&](const parcel& item) {
             const std::vector<std::byte> wanted(size_from(item.label.from),
                                                 static_cast<std::byte>(round + item.label.from));
             return item.label.size == wanted.size() &&
                    std::memcmp(item.content, wanted.data(), wanted.size()) == 0;
           });
  }

  std::size_t streamed = 0;

 private:
  void finish(const task& running) {
    for (; !running.done(); waiter_.resume()) std::this_thread::yield();
  }

  int rank_;
  int size_;
  std::minstd_rand random_;
  std::function<void()> dawdle_ = [this] {
    if (random_() % 4 == 0) std::this_thread::yield();
  };
  std::byte* loan_;
  waiter waiter_;
  shared_stage stage_;
  direct_copy direct_;
};

}  // namespace

TEST_CASE("steps and streams run back to back without a data race") {
  for (const int size : {2, 5}) {
    void* memory =
        mmap(nullptr, memory_for(size, size), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(memory != MAP_FAILED);
    // Relaxed, so that the test's own bookkeeping orders nothing.
    std::atomic<int> right = 0;
    std::atomic<std::size_t> streamed = 0;
    std::vector<std::thread> threads(size);
    for (int rank = 0; rank < size; ++rank) {
      threads[rank] = std::thread{[&, rank] {
        thread_rank player{{static_cast<std::byte*>(memory), memory_for(size, size)}, rank, size};
        for (int round = 0; round < rounds; ++round) {
          right.fetch_add(player.play(round) ? 1 : 0, std::memory_order_relaxed);
          right.fetch_add(player.relay(round) ? 1 : 0, std::memory_order_relaxed);
        }
        streamed.fetch_add(player.streamed, std::memory_order_relaxed);
      }};
    }
    for (std::thread& thread : threads) thread.join();
    CHECK(right == 2 * size * rounds);
    CHECK(streamed > 0);
    munmap(memory, memory_for(size, size));
  }
}
