#pragma once

#include "mpi/private_comm.hpp"

#include <cstdint>
#include <vector>

namespace herald::detail {

/// Some ranks of a private communicator, numbered from 0, and the tags they use. Unlike a sub-communicator it
/// costs MPI nothing, and making one is local.
class group {
 public:
  /// All ranks.
  group(private_comm& on, std::uint64_t tag_key)
      : comm{on}, rank{on.rank}, size{on.size}, first_tag_{on.first_tag(tag_key)} {}

  /// The `count` ranks `member_at(0)`, `member_at(1)` and so on, with this rank at `own_index`.
  template <class Members>
  group subgroup(int count, int own_index, Members member_at) const {
    group part = *this;
    part.rank = own_index;
    part.size = count;
    part.first_ = member_at(0);
    part.stride_ = count > 1 ? member_at(1) - part.first_ : 1;
    bool regular = true;
    for (int i = 0; regular && i < count; ++i) regular = member_at(i) == part.member(i);
    for (int i = 0; !regular && i < count; ++i) part.listed_.push_back(member_at(i));
    return part;
  }

  /// The communicator's rank for a member.
  int member(int index) const { return listed_.empty() ? first_ + index * stride_ : listed_[index]; }

  /// The member `distance` places further round the ring; |distance| < size.
  int shifted(int distance) const {
    const int index = rank + distance;
    return index < 0 ? index + size : index >= size ? index - size : index;
  }

  int distance_to(int other) const { return other >= rank ? other - rank : other - rank + size; }
  int distance_from(int other) const { return other <= rank ? rank - other : rank - other + size; }

  int tag_for(tag use) const { return first_tag_ + static_cast<int>(use); }

  private_comm& comm;
  int rank;
  int size;

 private:
  int first_tag_;
  int first_ = 0;
  int stride_ = 1;
  std::vector<int> listed_;
};

/// The radix that reaches `ranks` in as few rounds as `widest` does, with the fewest messages.
inline int even_radix(int ranks, int widest) {
  const auto rounds = [&](std::int64_t radix) {
    int count = 0;
    for (std::int64_t reach = 1; reach < ranks; reach *= radix) ++count;
    return count;
  };
  int radix = 2;
  while (rounds(radix) > rounds(widest)) ++radix;
  return radix;
}

}  // namespace herald::detail
