// The ring's protocol between two threads, under ThreadSanitizer. A queue with a lock stands in for MPI.

#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>

#include "helpers/halo/ring.hpp"

#include <array>
#include <deque>
#include <mutex>
#include <random>
#include <thread>

namespace {

using namespace herald::detail;

constexpr std::uint64_t messages = 20'000;
constexpr std::size_t body_bytes = 100;

struct channel {
  ring_shape shape;
  alignas(ring_shape::line_pair) std::array<std::byte, 8192> memory{};
  std::mutex lock;
  std::deque<std::uint64_t> through_mpi;
};

/// The chance, in percent, that a message which finds the ring full goes through MPI instead of waiting.
void write_all(channel& to, unsigned impatience) {
  ring_writer ring{to.memory.data(), to.shape};
  std::minstd_rand draw{impatience + 1};
  for (std::uint64_t message = 1; message < messages; ++message) {
    const bool waits = ring.has_reader() && draw() % 100 >= impatience;
    while (waits && !ring.has_room(message)) std::this_thread::yield();
    if (ring.has_room(message)) {
      std::fill_n(ring.body(message), body_bytes, static_cast<std::byte>(message));
      ring.publish(message, {static_cast<std::uint32_t>(message), 7});
    } else {
      ring.bypass(message);
      {
        const std::scoped_lock guard{to.lock};
        to.through_mpi.push_back(message);
      }
      std::this_thread::yield();
    }
  }
  ring.close();
  const std::scoped_lock guard{to.lock};
  to.through_mpi.push_back(messages);
}

std::uint64_t receive_through_mpi(channel& from) {
  for (;; std::this_thread::yield()) {
    const std::scoped_lock guard{from.lock};
    if (from.through_mpi.empty()) continue;
    const std::uint64_t message = from.through_mpi.front();
    from.through_mpi.pop_front();
    return message;
  }
}

TEST_CASE("every message is found once, in order and whole, whichever way it goes") {
  for (const std::size_t slots : {2, 16}) {
    for (const unsigned impatience : {0, 30}) {
      channel shared{{ring_shape::for_bodies_of(body_bytes).slot_bytes, slots}};
      const std::jthread writer{write_all, std::ref(shared), impatience};
      const ring_reader ring{shared.memory.data(), shared.shape};
      std::uint64_t through_ring = 0;
      std::uint64_t wrong = 0;
      for (std::uint64_t message = 1; message <= messages; ++message) {
        while (ring.find(message) == ring_reader::location::not_sent) std::this_thread::yield();
        if (ring.find(message) == ring_reader::location::slot) {
          ++through_ring;
          if (message % 64 == 0) std::this_thread::yield();  // A slow reader.
          const std::byte* body = ring.body(message);
          wrong += body_bytes - std::count(body, body + body_bytes, static_cast<std::byte>(message));
          wrong += ring.envelope(message) != halo_envelope{static_cast<std::uint32_t>(message), 7};
        } else {
          wrong += receive_through_mpi(shared) != message;
        }
        ring.consume(message);
      }
      CHECK(wrong == 0);
      CHECK(through_ring > 0);
      CHECK(through_ring < messages - 1);
    }
  }
}

}  // namespace
