#pragma once

// Algorithms, and parts of them, that others reuse.

#include "algorithms/forwarder.hpp"

#include <memory>

namespace herald::detail {

std::unique_ptr<forwarder> nary_stage(const group& ranks, const algo::nary& widths);
std::unique_ptr<forwarder> nary_stage(const group& ranks);
std::unique_ptr<forwarder> hub_stage(const group& ranks);
std::unique_ptr<forwarder> nbx_stage(const group& ranks);

/// Gives every rank the records that any rank holds. Each record's `from` is its holder.
task gather_records(const group& ranks, mailer& mail, verdict& agreed);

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
