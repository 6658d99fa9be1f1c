#include "node/shared_segment.hpp"

#include "base/bytes.hpp"

#include <sys/mman.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/shm.h>

#include <cstdlib>

namespace herald::detail {

struct shared_segment::header {
  std::uint64_t token;
  std::atomic<int> users;
  std::atomic<bool> retired;  // Relaxed: only a hint that the segment is no longer worth keeping.
};

namespace {

std::atomic<std::size_t> mapped_segment_bytes = 0;

bool fits_address_space(std::size_t size) {
  rlimit limit{};
  return getrlimit(RLIMIT_AS, &limit) == 0 && mapped_segment_bytes + size <= limit.rlim_cur / 4;
}

}  // namespace

bool runs_under_valgrind() {
  const char* preloaded = std::getenv("LD_PRELOAD");
  return preloaded != nullptr && std::strstr(preloaded, "vgpreload") != nullptr;
}

shared_segment shared_segment::map(const segment_address& address) {
  shared_segment mapped;
  if (!address || !fits_address_space(address.size)) return mapped;
  void* const first = shmat(static_cast<int>(address.id), nullptr, 0);
  if (first == MAP_FAILED) return mapped;
  madvise(first, page_bytes + address.size, MADV_DONTDUMP);
  mapped_segment_bytes += address.size;
  mapped.header_ = static_cast<header*>(first);
  mapped.address_ = address;
  return mapped;
}

shared_segment shared_segment::create(std::size_t size) {
  segment_address address{.size = round_up(size, page_bytes)};
  if (getrandom(&address.token, sizeof address.token, 0) != sizeof address.token) return {};
  const int id = shmget(IPC_PRIVATE, page_bytes + address.size, IPC_CREAT | SHM_NORESERVE | 0600);
  if (id < 0) return {};
  address.id = id;
  shared_segment made = map(address);
  shmctl(id, IPC_RMID, nullptr);  // Linux still lets others attach.
  if (made) made.header_->token = address.token;
  return made;
}

shared_segment shared_segment::attach(const segment_address& address) {
  shmid_ds facts{};
  if (!address || shmctl(static_cast<int>(address.id), IPC_STAT, &facts) != 0) return {};
  if (facts.shm_segsz != page_bytes + address.size) return {};
  shared_segment found = map(address);
  return found && found.header_->token == address.token ? std::move(found) : shared_segment{};
}

shared_segment::~shared_segment() {
  if (header_ == nullptr) return;
  shmdt(header_);
  mapped_segment_bytes -= address_.size;
}

std::byte* shared_segment::data() const { return reinterpret_cast<std::byte*>(header_) + page_bytes; }

std::atomic<int>& shared_segment::users() { return header_->users; }

void shared_segment::retire() { header_->retired.store(true, std::memory_order_relaxed); }

bool shared_segment::is_retired() const { return header_->retired.load(std::memory_order_relaxed); }

void shared_segment::discard() {
  retire();
  madvise(data(), size(), MADV_REMOVE);
}

}  // namespace herald::detail
