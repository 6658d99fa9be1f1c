// The shared-memory protocol under ThreadSanitizer, with threads standing in for ranks. x86 hides a missing
// acquire or release; ThreadSanitizer checks the C++ memory model, which ARM and POWER follow.

#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>

#include <sys/shm.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdlib>
#include <random>
#include <thread>

#include <herald/detail/hash.hpp>

#include "base/fail.hpp"
#include "node/direct_copy.hpp"
#include "node/relay.hpp"

using namespace herald::detail;

void herald::detail::fail(std::string_view /*cause*/) noexcept { std::abort(); }
void herald::detail::fail(const char* /*operation*/, std::string_view /*cause*/) noexcept { std::abort(); }

namespace {

// ThreadSanitizer knows memory by its address, so every thread must get a segment at the same one.
std::array<std::atomic<void*>, 4096> attached_segments;

}  // namespace

// libc's names are reserved, and `syscall` returns an integer.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,performance-no-int-to-ptr)
void* shmat(int id, const void* /*address*/, int flags) noexcept {
  std::atomic<void*>& known = attached_segments[id % attached_segments.size()];
  // Relaxed, so that the test's own bookkeeping orders nothing.
  if (known.load(std::memory_order_relaxed) == nullptr)
    known.store(reinterpret_cast<void*>(syscall(SYS_shmat, id, nullptr, flags)), std::memory_order_relaxed);
  return known.load(std::memory_order_relaxed);
}
int shmdt(const void* /*address*/) noexcept { return 0; }
// NOLINTEND(readability-inconsistent-declaration-parameter-name,performance-no-int-to-ptr)

namespace {

constexpr int rounds = 150;
constexpr std::size_t longest = 700000;

// Sizes fit a slot, need the overflow area, or (rarely) several steps.
std::vector<std::byte> content(int round, int from, int to) {
  const std::size_t pick = mix(mix(mix(1, round), from), to);
  const std::size_t size = from == to || pick % 3 == 0 ? 0
                           : pick % 61 == 1            ? longest
                           : pick % 5 == 1             ? 3000
                                                       : 8;
  std::vector<std::byte> data(size);
  if (size > 0) std::memset(data.data(), static_cast<int>(pick >> 40), size);
  return data;
}

class thread_rank {
 public:
  thread_rank(std::byte* memory, const node_steps::shape& node)
      : rank_{node.rank}, size_{node.size}, random_(node.rank + 1), steps_{waiter_, memory, node} {
    waiter_.before_stage = &dawdle_;
  }

  /// Whether the rendezvous data of a round arrives, straight into a shared inbox or else streamed.
  bool moves(int round) {
    std::vector<std::vector<std::byte>> sent(size_);
    std::vector<std::vector<std::byte>> got(size_);
    transfers data;  // Fresh, which keeps the kernel out, whose copies ThreadSanitizer cannot see.
    for (int peer = 0; peer < size_; ++peer) {
      sent[peer] = content(round, rank_, peer);
      got[peer].resize(content(round, peer, rank_).size());
      std::byte* const place =
          round % 2 == 0 && peer % 2 == 0 ? inbox_.data() + peer * longest : got[peer].data();
      if (!sent[peer].empty()) data.sends.push_back({peer, sent[peer].data(), sent[peer].size()});
      if (!got[peer].empty()) data.receives.push_back({peer, place, got[peer].size()});
    }
    const receive_list places = data.receives;
    finish(direct_.move(data));
    for (const auto& [from, place, size] : places) std::memmove(got[from].data(), place, size);

    bool right = true;
    for (int from = 0; from < size_; ++from) right = right && got[from] == content(round, from, rank_);
    return right;
  }

  /// The same for envelopes, of which the longest take several steps. The agreements must merge too.
  bool relays(int round) {
    std::vector<std::vector<std::byte>> sent(size_);
    std::vector<envelope> envelopes;
    for (int to = 0; to < size_; ++to) {
      sent[to] = content(round, rank_, to);
      envelopes.push_back(
          {.data = sent[to].data(), .size = sent[to].size(), .from = rank_, .to = to, .hop = to});
    }
    const auto loudest = static_cast<std::uint8_t>(round % 100);
    agreement agreed{.size = rank_ == round % size_ ? loudest : std::uint8_t{0}};
    finish(relay_.run(envelopes, agreed));
    return agreed.size == loudest && std::ssize(envelopes) == size_ &&
           std::ranges::all_of(envelopes, [&](const envelope& item) {
             return std::ranges::equal(std::span{item.data, item.size}, content(round, item.from, rank_));
           });
  }

  /// Only the round's leader waits for what the others hand in; then all meet.
  bool hands_in(int round) {
    const int leader = round % size_;
    const std::vector<std::byte> sent(round % 2 == 0 ? 8 : 900, static_cast<std::byte>(round + rank_));
    std::vector<envelope> envelopes{{.data = sent.data(), .size = sent.size(), .from = rank_, .hop = leader}};
    agreement agreed;
    relay_.hand_in(envelopes, agreed);
    if (rank_ == leader) finish(relay_.collect(envelopes, agreed));
    const bool right = std::ssize(envelopes) == (rank_ == leader ? size_ : 0) &&
                       std::ranges::all_of(envelopes, [&](const envelope& item) {
                         return item.size == sent.size() &&
                                item.data[item.size - 1] == static_cast<std::byte>(round + item.from);
                       });
    finish(steps_.agree(agreed));
    return right && agreed.flags == 0;
  }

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
  aligned_memory inbox_ = allocate_shared_inbox(size_ * longest);
  waiter waiter_;
  node_steps steps_;
  stream stream_{steps_};
  relay relay_{steps_, stream_};
  direct_copy direct_{steps_, stream_};
};

}  // namespace

TEST_CASE("steps, streams and relays run back to back without a data race") {
  for (const int size : {2, 5}) {
    const bool many = size > 2;
    oversubscribed = many;
    const shared_segment segment = shared_segment::create(node_steps::first_bytes({0, size, many, many}));
    REQUIRE(segment);
    std::atomic<int> right = 0;
    std::vector<std::thread> threads(size);
    for (int rank = 0; rank < size; ++rank) {
      threads[rank] = std::thread{[&, rank] {
        thread_rank player{segment.data(), {rank, size, many, many}};
        for (int round = 0; round < rounds; ++round) {
          int good = player.relays(round) ? 1 : 0;
          good += player.moves(round) ? 1 : 0;
          for (int again = 0; many && again < 3; ++again) good += player.hands_in(3 * round + again) ? 1 : 0;
          right.fetch_add(good, std::memory_order_relaxed);
        }
      }};
    }
    for (std::thread& thread : threads) thread.join();
    CHECK(right == (many ? 5 : 2) * size * rounds);
  }
}
