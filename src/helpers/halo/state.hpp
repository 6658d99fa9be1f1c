#pragma once

// A halo's exchanges. Each sends one message to every rank that needs data from here, and receives one from
// every rank that has data for here: there is no global step. An exchange sends all its messages when it
// starts, so it ends once its neighbours have started theirs.
//
// A message stays where it arrives until its exchange writes the output. If a later exchange needs the stream
// first, the message is copied aside, so exchanges can be finished in any order.

#include <herald/detail/raw_halo.hpp>

#include "helpers/halo/index_list.hpp"
#include "helpers/halo/stream.hpp"

#include <array>
#include <exception>
#include <memory>
#include <string>
#include <vector>

namespace herald::detail {

/// Another rank, or this one if it has ghosts of its own entries.
struct halo_neighbour {
  int rank = 0;
  bool shares_memory = false;
  index_list owned;   ///< The entries here of which it has ghosts.
  index_list ghosts;  ///< The ghosts here of its entries.
  outgoing_stream out;
  incoming_stream in;
  store_chooser stores;
  halo_exchange* holder = nullptr;  ///< Whose message lies at the front of `in`.

  const index_list& sent(halo_direction way) const { return way == halo_direction::update ? owned : ghosts; }
  const index_list& received(halo_direction way) const {
    return way == halo_direction::update ? ghosts : owned;
  }
};

/// One exchange. A halo keeps them for their memory.
struct halo_exchange {
  enum class phase {
    unused,
    in_flight,
    finished,  ///< Its handle has yet to hear so.
  };

  /// What it has with one neighbour.
  struct part {
    bool awaited = false;
    const std::byte* body = nullptr;  ///< Has arrived, and is yet to be used.
    aligned_memory sending;           ///< For MPI, or for this rank itself.
    aligned_memory set_aside;
    request_list sends;
  };

  phase state = phase::unused;
  bool abandoned = false;
  halo_direction direction{};
  halo_envelope envelope;
  std::size_t entry_bytes = 0;  ///< Of all fields together.
  bool has_sends = false;       ///< Some part may have.
  std::span<const raw_halo_field> fields;
  void* op = nullptr;
  std::vector<part> parts;  ///< One for each neighbour.

  int culprit = 0;
  std::string cause;          ///< Empty if all is well.
  std::exception_ptr thrown;  ///< By `op`.

  // What outlives the call that started the exchange.
  std::vector<raw_halo_field> own_fields;
  aligned_memory own_op;
  void (*destroy_op)(void* op) noexcept = nullptr;

  std::size_t reserved_entry_bytes = 0;
};

class halo_state final : public halo_core {
 public:
  using halo_core::halo_core;

  /// Once `neighbours` is complete.
  void list_neighbours();

  void run(const halo_call& input);
  halo_exchange& start(const halo_call& input);
  bool test(halo_exchange& exchange);
  void wait(halo_exchange& exchange);
  void abandon(halo_exchange& exchange);

  /// Once the user has neither the halo nor a handle. Abandoned exchanges keep it until they end.
  void release_memory();

  std::size_t owned_count = 0;
  std::size_t ghost_count = 0;
  std::vector<halo_neighbour> neighbours;  ///< By rank.
  std::vector<int> senders;
  std::vector<int> receivers;

 private:
  // send.cpp
  halo_exchange& begin(const halo_call& input, bool blocking);
  halo_exchange& unused_exchange();
  void reserve(halo_exchange& exchange);
  void grow_rings(std::size_t entry_bytes);
  void send(halo_exchange& exchange, std::size_t to, bool blocking, counters& tally);

  // receive.cpp
  std::optional<waiting_for> advance(halo_exchange& exchange, bool may_write);
  bool receive(halo_exchange& exchange, std::size_t from, bool may_write);
  void accept(halo_exchange& exchange, std::size_t from, const incoming_stream::message& message);
  void set_aside(std::size_t from);
  void use_message(halo_exchange& exchange, std::size_t from);
  void drop_message(halo_exchange& exchange, std::size_t from);
  void finish(halo_exchange& exchange);
  std::vector<int> missing_ranks(halo_exchange& exchange);

  // exchange.cpp
  void require_open() const;
  void conclude(halo_exchange& exchange);
  bool advance_all() override;

  /// The neighbours that an exchange in each direction sends to, and so receives from in the other.
  std::array<std::vector<std::size_t>, 2> targets_;
  std::array<std::size_t, 2> sent_entries_{};
  std::span<const std::size_t> targets(halo_direction way) const { return targets_[static_cast<int>(way)]; }
  std::span<const std::size_t> sources(halo_direction way) const {
    return targets_[1 - static_cast<int>(way)];
  }

  std::vector<std::unique_ptr<halo_exchange>> exchanges_;
  std::size_t in_flight_ = 0;
  std::size_t abandoned_ = 0;
  std::uint32_t started_ = 0;
  std::size_t ring_entry_bytes_ = 0;
};

}  // namespace herald::detail
