#include "node/node_steps.hpp"

namespace herald::detail {
namespace {

constexpr int attempts_before_sleeping = 200;  // A tenth of a millisecond, at the least.

unsigned depth_for(const node_steps::shape& node) { return node.one_of_many ? 4 : 2; }

// A step must hold an entry and an envelope, or an offer, for every rank.
std::size_t small_overflow_bytes(const node_steps::shape& node) {
  return std::max((std::size_t{64} << 10) / depth_for(node),
                  round_up(std::size_t(node.size) * 128, page_bytes));
}

}  // namespace

std::size_t node_steps::zeroed_bytes(const shape& node) { return slots_bytes(node.size, depth_for(node)); }

std::size_t node_steps::first_bytes(const shape& node) {
  return zeroed_bytes(node) + small_overflow_bytes(node) * depth_for(node) * node.size;
}

node_steps::node_steps(waiter& driver, std::byte* memory, const shape& node, std::vector<int> ranks)
    : step_buffers{memory, node.rank, node.size, depth_for(node)},
      driver_{driver},
      may_sleep_{node.oversubscribed || simulated},
      one_of_many_{node.one_of_many},
      ranks_{std::move(ranks)} {
  use_overflow(memory + zeroed_bytes(node), small_overflow_bytes(node));
}

[[gnu::noinline]] task node_steps::wait_longer() {
  const bool sleep_at_once = simulated || (one_of_many_ && !driver_.mpi_is_busy);
  return until(
      driver_,
      [this, attempts = sleep_at_once ? attempts_before_sleeping : 0]() mutable {
        if (arrive_soon(attempts)) return true;
        for (int other = 0; driver_.missing != nullptr && other < size(); ++other) {
          if (is_missing(other)) driver_.missing->push_back(ranks_[other]);
        }
        return false;
      },
      [this] { return reason_; });
}

bool node_steps::arrive_soon(int& attempts) {
  if (all_published()) return true;
  if (may_sleep_) reason_ = one_of_many_ ? waiting_for::this_core : reason_to_wait();

  // Ranks in step arrive within a few transfers of a cache line, which even a non-blocking call waits for.
  if (reason_ == waiting_for::other_core && !simulated && all_published(256)) return true;
  if (!may_sleep_) return false;

  if (!driver_.blocking) {
    charge_simulated_time({.steps = 1});
    // On a shared core they arrive within a turn or two, which costs no one any work.
    for (; !one_of_many_ && reason_ == waiting_for::this_core && attempts < 2; ++attempts) {
      sched_yield();
      if (all_published()) return true;
    }
    return false;
  }

  // A rank that only yields still takes its turns. One that sleeps leaves them to those with work to do, and
  // lets an idle core take over some of that. It gives up after one long sleep, as MPI may need its progress.
  if (attempts++ != attempts_before_sleeping && !simulated) return false;
  while (sleep()) {
    if (all_published()) return true;
  }
  return false;
}

task node_steps::agree(agreement& agreed) {
  begin(0, 0);
  publish(agreed);
  return then(wait_for_all(), [this, &agreed] {
    read(agreed, [](int, auto, bool) {});
    return task{};
  });
}

task node_steps::grow() {
  grown_ = true;
  const std::size_t bytes = 2 * large_overflow_bytes / depth();
  if (rank() == 0) {
    large_overflow_ = shared_segment::create(bytes * depth() * size());
    begin(size() - 1, sizeof(segment_address));
    std::byte* const part = reserve(sizeof(segment_address));
    store(part, large_overflow_.address());
    for (int reader = 1; reader < size(); ++reader) address(reader, part, sizeof(segment_address));
  } else {
    begin(0, 0);
  }
  agreement outcome;
  publish(outcome);
  co_await wait_for_all();
  read(outcome, [this](int, std::span<const std::byte> part, bool) {
    large_overflow_ = shared_segment::attach(load<segment_address>(part.data()));
  });

  if (!large_overflow_) outcome.set(agreement::fault);
  co_await agree(outcome);
  if (outcome.has(agreement::fault)) {
    large_overflow_ = {};
  } else {
    use_overflow(large_overflow_.data(), bytes);
  }
}

}  // namespace herald::detail
