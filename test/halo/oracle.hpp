#pragma once

// Ghost patterns that any rank can work out for any other, and what a serial program makes of them.

#include <herald/halo.hpp>

#include "helpers/support.hpp"
#include "support/skip.hpp"

#include <cstdint>
#include <vector>

namespace test {

using values = std::vector<std::uint64_t>;

/// Neither commutative nor associative, so any other order of folding gives another result.
inline std::uint64_t in_order(std::uint64_t left, std::uint64_t right) {
  return left * 31 + (right ^ left >> 7);
}

struct ghost_list {
  std::vector<int> owners;
  std::vector<long> indices;

  void add(int owner, long first, long count, long stride = 1) {
    for (long i = 0; i < count; ++i) {
      owners.push_back(owner);
      indices.push_back(first + i * stride);
    }
  }
};

class pattern {
 public:
  /// Each rank owns `owned` entries, and has the ghosts that `fill(rank, list)` adds.
  pattern(std::size_t owned, const std::function<void(int, ghost_list&)>& fill) : owned_(ranks(), owned) {
    for (int r = 0; r < ranks(); ++r) fill(r, ghosts_.emplace_back());
  }

  /// Ghosts in any order, with repeats, runs and the rank's own entries. Some ranks own or want nothing.
  static pattern random(int seed) {
    pattern made{0, [](int, ghost_list&) {}};
    std::minstd_rand draw = random_of(0, seed);
    for (std::size_t& count : made.owned_) count = draw() % 5 == 0 ? 0 : 1 + draw() % 150;
    for (ghost_list& list : made.ghosts_) {
      for (auto groups = draw() % 4 * 5; groups > 0; --groups) {
        const auto owner = static_cast<int>(draw() % ranks());
        if (made.owned_[owner] == 0) continue;
        const auto first = draw() % made.owned_[owner];
        list.add(owner, first, draw() % 4 == 0 ? made.owned_[owner] - first : 1);
      }
    }
    return made;
  }

  /// Each rank has `count` ghosts of the next rank's entries, and as many of the one before.
  static pattern ring(long count, long stride = 2) {
    return {static_cast<std::size_t>(count * stride), [=](int r, ghost_list& list) {
              list.add((r + 1) % ranks(), 0, count, stride);
              list.add((r + ranks() - 1) % ranks(), stride - 1, count, stride);
            }};
  }

  /// One-sided: each rank but the last has `count` ghosts of the next rank's entries.
  static pattern chain(long count) {
    return {static_cast<std::size_t>(count), [=](int r, ghost_list& list) {
              if (r + 1 < ranks()) list.add(r + 1, 0, count);
            }};
  }

  const ghost_list& ghosts_of(int r) const { return ghosts_[r]; }
  std::size_t owned_by(int r) const { return owned_[r]; }
  bool has_ghost(int r, int owner) const { return std::ranges::count(ghosts_[r].owners, owner) != 0; }

  herald::halo make(const herald::notifier& n) const {
    return {n, owned_[rank()], ghosts_[rank()].owners, ghosts_[rank()].indices};
  }

  /// Values that differ from rank to rank, and from step to step.
  values owned(int step, std::size_t width = 1) const {
    return numbered(rank(), step, owned_[rank()] * width);
  }
  values ghosts(int step, std::size_t width = 1, int r = rank()) const {
    return numbered(r, ~step, ghosts_[r].owners.size() * width);
  }

  /// The ghosts after an update of `owned(step, width)`.
  values updated(int step, std::size_t width = 1) const {
    const auto& [owners, indices] = ghosts_[rank()];
    values result(owners.size() * width);
    for (std::size_t i = 0; i < result.size(); ++i) {
      result[i] = value(owners[i / width], step, indices[i / width] * width + i % width);
    }
    return result;
  }

  /// `owned(step, width)` after an accumulation of `ghosts(step, width)` by `in_order`.
  values accumulated(int step, std::size_t width = 1) const {
    values result = owned(step, width);
    const int here = rank();
    for (int r = 0; r < ranks(); ++r) {
      const auto& [owners, indices] = ghosts_[r];
      for (std::size_t i = 0; i < owners.size() * width; ++i) {
        if (owners[i / width] != here) continue;
        std::uint64_t& total = result[indices[i / width] * width + i % width];
        total = in_order(total, value(r, ~step, i));
      }
    }
    return result;
  }

  /// One update and one accumulation.
  void check(const herald::halo& h, int step, std::size_t width = 1) const {
    check_update(h, step, width);
    values totals = owned(step, width);
    h.accumulate(ghosts(step, width), totals, in_order, width);
    CHECK((totals == accumulated(step, width)));
  }

  void check_update(const herald::halo& h, int step, std::size_t width = 1) const {
    values copies = ghosts(step, width);
    h.update(owned(step, width), copies, width);
    CHECK((copies == updated(step, width)));
  }

 private:
  static std::uint64_t value(int r, int step, std::size_t i) {
    return (static_cast<std::uint64_t>(step) * 1009 + r) * 100'000'007 + i;
  }
  static values numbered(int r, int step, std::size_t count) {
    values result(count);
    for (std::size_t i = 0; i < count; ++i) result[i] = value(r, step, i);
    return result;
  }

  std::vector<std::size_t> owned_;
  std::vector<ghost_list> ghosts_;
};

/// Runs `body` on a notifier whose halos share memory, and on one whose halos send messages.
inline void on_both_paths(const notifier_test& body, MPI_Comm comm = MPI_COMM_WORLD) {
  under_every_algorithm(body, comm, {}, {"auto", "nbx"});
}

}  // namespace test
