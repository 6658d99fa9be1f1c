#pragma once

// Steps that move a vector between the holders of a tree without changing it.

#include <herald/detail/bytes.hpp>
#include "pipeline/schedule.hpp"

#include "collectives/plan.hpp"

namespace herald::collectives {

using detail::shift_bytes;

/// What this rank holds of a vector. `data` is the start of that slice.
struct holding {
  const std::byte* data = nullptr;
  extent where;

  std::span<const std::byte> operator[](extent piece) const {
    return {data + (piece.begin - where.begin), piece.size()};
  }
};

/// This rank's slice of a vector that lies at `whole`.
template <class Holders>
holding slice_of(const std::byte* whole, const Holders& from, int rank) {
  const extent where = from.held_by(rank);
  return {whole + where.begin, where};
}

/// Lists the sends that give other holders in `to` their pieces of `mine`.
inline void send_pieces(detail::schedule& steps, const holding& mine, const holders& to) {
  to.for_each(mine.where, [&](int peer, extent piece) {
    if (peer != steps.rank()) steps.send(peer, mine[piece]);
  });
}

/// Runs a step whose sends are listed, and puts the bytes `wanted` in their place in the vector at `out`.
template <class Holders>
void collect(detail::schedule& steps, const holding& mine, const Holders& from, extent wanted, std::byte* out,
             bool bundle = false) {
  from.for_each(wanted, [&](int peer, extent piece) {
    if (peer != steps.rank()) steps.receive(peer, {out + piece.begin, piece.size()});
  });
  steps.step(bundle);
  const extent kept = wanted.within(mine.where);
  if (!kept.empty()) shift_bytes(mine[kept], out + kept.begin);
}

/// One step that hands a vector from one set of holders to another, who keep it in `out`.
inline void hand_over(detail::schedule& steps, const holding& mine, const holders& from, const holders& to,
                      std::byte* out) {
  send_pieces(steps, mine, to);
  collect(steps, mine, from, to.held_by(steps.rank()), out);
}

/// One step in which this rank's group at `level` gives each of its children the whole vector.
template <class Holders>
holders descend(detail::schedule& steps, const plan& chosen, int level, const holding& mine,
                const Holders& from, std::span<std::byte> out) {
  if (!mine.where.empty()) {
    chosen.groups.for_each_child(steps.rank(), level, [&](group child) {
      send_pieces(steps, mine, chosen.slices.among(child, out.size()));
    });
  }
  const holders to = chosen.slices.among(chosen.groups.group_of(steps.rank(), level - 1), out.size());
  collect(steps, mine, from, to.held_by(steps.rank()), out.data(),
          chosen.bundle && level == chosen.groups.height());
  return to;
}

/// Gives every rank the vector that its group at `level` holds in `out`. Takes `level` steps.
inline void spread(detail::schedule& steps, const plan& chosen, int level, holders from,
                   std::span<std::byte> out) {
  for (; level > 0; --level) {
    from = descend(steps, chosen, level, slice_of(out.data(), from, steps.rank()), from, out);
  }
}

/// Gives every rank the whole of a vector whose slices lie in the ranks' inputs.
template <class Holders>
void spread_inputs(detail::schedule& steps, const std::byte* in, const Holders& from,
                   std::span<std::byte> out) {
  const plan chosen = plan_allgather(steps, out.size());
  const int top = chosen.groups.height();
  const holding mine{in, from.held_by(steps.rank())};
  spread(steps, chosen, top - 1, descend(steps, chosen, top, mine, from, out), out);
}

}  // namespace herald::collectives
