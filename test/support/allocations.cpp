#include "support/allocations.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <new>

namespace {

std::atomic<std::size_t> calls = 0;
std::atomic<std::size_t> bytes = 0;

}  // namespace

std::size_t test::allocations() { return calls; }
std::size_t test::allocated_bytes() { return bytes; }

void* operator new(std::size_t size, std::align_val_t alignment) {
  ++calls;
  bytes += size;
  void* memory = nullptr;
  const std::size_t at_least = std::max(static_cast<std::size_t>(alignment), alignof(std::max_align_t));
  if (posix_memalign(&memory, at_least, size) != 0) throw std::bad_alloc{};
  return memory;
}
void* operator new(std::size_t size) { return operator new(size, std::align_val_t{1}); }

void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }
void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*size*/, std::align_val_t /*alignment*/) noexcept {
  std::free(memory);
}
