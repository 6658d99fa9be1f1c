#include "pipeline/progress.hpp"

#include "base/fail.hpp"

#include <algorithm>
#include <atomic>
#include <charconv>
#include <cstdlib>
#include <cstring>
#include <sstream>
#include <utility>

namespace herald::detail {
namespace {

struct work_list {
  std::mutex lock;
  std::vector<std::shared_ptr<background_work>> items;
  std::atomic<bool> empty = true;  // Relaxed: a thread that misses a change sees it at its next look.
};

// Never destroyed, since MPI_Finalize may be called by another static object's destructor.
work_list& all_work() {
  static work_list& list = *new work_list;
  return list;
}

}  // namespace

void background_work::add_to_list() {
  work_list& list = all_work();
  const std::scoped_lock guard{list.lock};
  list.items.push_back(shared_from_this());
  list.empty.store(false, std::memory_order_relaxed);
  listed_ = true;
}

// The list is unlocked while work advances, since a user's callback may make calls of its own.
bool background_work::advance_all_but(const background_work* waiting) {
  work_list& list = all_work();
  for (std::size_t next = 0; !list.empty.load(std::memory_order_relaxed);) {
    std::unique_lock listed{list.lock};
    if (next >= list.items.size()) return !list.items.empty();
    const std::shared_ptr<background_work> work = list.items[next++];
    listed.unlock();
    if (work.get() == waiting) continue;

    const std::unique_lock guard{work->lock, std::try_to_lock};
    if (!guard.owns_lock() || or_fail([&] { return work->advance_in_background(); })) continue;
    work->listed_ = false;
    const std::scoped_lock again{list.lock};
    std::erase(list.items, work);
    list.empty.store(list.items.empty(), std::memory_order_relaxed);
    --next;
  }
  return false;
}

std::optional<deadline::seconds> deadline::user_limit() {
  const char* text = std::getenv("HERALD_TIMEOUT");
  if (text == nullptr) return {};
  double value = 0;
  const auto [stop, status] = std::from_chars(text, text + std::strlen(text), value);
  if (status != std::errc{} || *stop != '\0' || !(value > 0)) return {};
  return seconds{value};
}

bool deadline::has_passed() {
  if (!limit_) return false;
  const auto now = std::chrono::steady_clock::now();
  if (!std::exchange(started_, true)) since_ = now;
  return now - since_ > *limit_;
}

void deadline::give_up(const char* operation, std::vector<int> missing, const char* why) const {
  constexpr std::size_t most_named = 16;
  std::ranges::sort(missing);
  missing.erase(std::unique(missing.begin(), missing.end()), missing.end());
  std::ostringstream text;
  text << "gave up after " << limit_->count() << " s (" << why << "), waiting for ";
  text << (missing.empty() ? "other ranks" : missing.size() == 1 ? "rank " : "ranks ");
  for (std::size_t i = 0; i < std::min(missing.size(), most_named); ++i)
    text << (i > 0 ? ", " : "") << missing[i];
  if (missing.size() > most_named) text << " and " << missing.size() - most_named << " more";
  fail(operation, text.str());
}

}  // namespace herald::detail
