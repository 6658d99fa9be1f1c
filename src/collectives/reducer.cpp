#include "collectives/reducer.hpp"

#include <bit>
#include <cstdint>

namespace herald::collectives {

namespace {

constexpr std::size_t preferred_tile_bytes = 2048;

std::size_t misalignment(const std::byte* address, std::size_t alignment) {
  return -reinterpret_cast<std::uintptr_t>(address) & (alignment - 1);
}

}  // namespace

reducer::reducer(detail::schedule& steps, const detail::combiner& op, const plan& chosen,
                 std::size_t workspace_bytes)
    : steps_{steps}, op_{op}, tile_bytes_{chosen.round_bytes} {
  if (const std::size_t unit = chosen.slices.unit; tile_bytes_ > preferred_tile_bytes) {
    tile_bytes_ = std::max<std::size_t>(1, preferred_tile_bytes / unit) * unit;
  }
  const unsigned most_operands = std::max(chosen.groups.width(), tree::widest_radix);
  const std::size_t tiles = 2 * std::bit_width(most_operands) * tile_bytes_;
  // Only groups of several ranks hold an operand in pieces, and at most `widest_radix` of those meet.
  const std::size_t landing = chosen.groups.height() > 1 && chosen.slices.least != slicing::never
                                  ? tree::widest_radix * chosen.round_bytes
                                  : 0;

  std::byte* memory = steps.scratch(op.alignment + tiles + workspace_bytes + landing).data();
  tiles_ = memory + misalignment(memory, op.alignment);
  workspace_ = tiles_ + tiles;
  landing_ = workspace_ + workspace_bytes;
}

void reducer::expect(const holders& from, extent wanted, const holding& mine) {
  std::byte* const place = landing_ + landed_;
  from.for_each(wanted, [&](int peer, extent piece) {
    const bool own = peer == steps_.rank();
    if (piece.size() == wanted.size()) {
      if (!own) steps_.borrow(peer, piece.size());
      expected_.push_back(own ? mine[piece].data() : nullptr);
      return;
    }
    std::byte* const target = place + (piece.begin - wanted.begin);
    if (own) {
      shift_bytes(mine[piece], target);
    } else {
      steps_.receive(peer, {target, piece.size()});
    }
    landed_ += piece.size();
    if (piece.end == wanted.end) expected_.push_back(place);
  });
}

operand_list reducer::step() {
  steps_.step();
  operand_list operands;
  const auto* borrowed = steps_.borrowed().data();
  for (const std::byte* operand : expected_) operands.push_back(operand != nullptr ? operand : *borrowed++);
  expected_.clear();
  landed_ = 0;
  return operands;
}

void reducer::fold(std::span<const std::byte* const> operands, std::size_t bytes, std::byte* out) const {
  if (operands.empty() || bytes == 0) return;
  if (operands.size() == 1) {
    shift_bytes({operands[0], bytes}, out);
    return;
  }
  in_rounds(bytes, tile_bytes_, [&](extent tile) { fold_tile(operands, tile, out + tile.begin, tiles_); });
}

// Only the last combination writes to `out`, which is why an operand may lie there.
void reducer::fold_tile(std::span<const std::byte* const> operands, extent tile, std::byte* out,
                        std::byte* spare) const {
  const std::size_t half = std::bit_floor(operands.size() - 1);
  const std::byte* left = value_of(operands.first(half), tile, spare);
  const std::byte* right = value_of(operands.subspan(half), tile, spare + tile_bytes_);
  op_.loop(op_.op, left, right, out, tile.size());
}

// The operands' combined tile at an aligned address: where it already lies, or else in `spare`.
const std::byte* reducer::value_of(std::span<const std::byte* const> operands, extent tile,
                                   std::byte* spare) const {
  if (operands.size() > 1) {
    fold_tile(operands, tile, spare, spare);
    return spare;
  }
  const std::byte* value = operands[0] + tile.begin;
  return misalignment(value, op_.alignment) == 0 ? value : shift_bytes({value, tile.size()}, spare).data();
}

}  // namespace herald::collectives
