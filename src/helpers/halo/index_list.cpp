#include "helpers/halo/index_list.hpp"

#include <herald/detail/bytes.hpp>

#include "base/item_size.hpp"

#include <cstring>

namespace herald::detail {

index_list::index_list(std::span<const std::size_t> indices) : size_{indices.size()} {
  constexpr std::size_t shortest_run = 32;
  for (std::size_t first = 0, last = 0; first < size_; first = last) {
    last = first + 1;
    while (last < size_ && indices[last] == indices[last - 1] + 1) ++last;
    if (last - first >= shortest_run || last - first == size_) {
      pieces_.push_back({indices[first], last - first, true});
      continue;
    }
    for (const std::size_t index : indices.subspan(first, last - first)) {
      const auto offset = static_cast<std::uint32_t>(index);
      if (pieces_.empty() || pieces_.back().is_run || pieces_.back().base != index - offset) {
        pieces_.push_back({index - offset, 0, false});
      }
      ++pieces_.back().count;
      if (offsets_.empty()) offsets_.reserve(size_ - first);
      offsets_.push_back(offset);
    }
  }
  offsets_.shrink_to_fit();
}

template <class Visit>
void index_list::for_each_piece(std::size_t entry_bytes, Visit visit) const {
  const std::uint32_t* offsets = offsets_.data();
  std::size_t packed = 0;
  for (const piece& part : pieces_) {
    visit(part.base * entry_bytes, part.is_run ? nullptr : offsets, part.count, packed);
    if (!part.is_run) offsets += part.count;
    packed += part.count * entry_bytes;
  }
}

template <class Copy, class CopyRun>
void index_list::gather_with(const std::byte* array, std::size_t entry_bytes, std::byte* packed, Copy copy,
                             CopyRun copy_run) const {
  for_each_piece(entry_bytes, [=](std::size_t base, const std::uint32_t* offsets, std::size_t count,
                                  std::size_t at) {
    if (offsets == nullptr) return copy_run(packed + at, array + base, count * entry_bytes);
    with_item_size(entry_bytes, [from = array + base, to = packed + at, offsets, count, copy](auto bytes) {
#pragma GCC unroll 4
      for (std::size_t i = 0; i < count; ++i) copy(to + i * bytes, from + offsets[i] * bytes, bytes);
    });
  });
}

[[gnu::noinline]] void index_list::gather(const std::byte* array, std::size_t entry_bytes, std::byte* packed,
                                          store_kind stores) const {
  if (entry_bytes == 0) return;
  if (stores == store_kind::non_temporal && entry_bytes % 4 == 0) {
    const auto copy = [](auto... arguments) { copy_non_temporal(arguments...); };
    gather_with(array, entry_bytes, packed, copy, copy_run_non_temporal);
  } else {
    gather_with(
        array, entry_bytes, packed, [](auto... arguments) { std::memcpy(arguments...); },
        [](auto... arguments) { copy_bytes(arguments...); });
  }
}

[[gnu::noinline]] void index_list::scatter(const std::byte* packed, std::size_t entry_bytes,
                                           std::byte* array) const {
  if (entry_bytes == 0) return;
  for_each_piece(
      entry_bytes, [=](std::size_t base, const std::uint32_t* offsets, std::size_t count, std::size_t at) {
        if (offsets == nullptr) return copy_bytes(array + base, packed + at, count * entry_bytes);
        with_item_size(entry_bytes, [from = packed + at, to = array + base, offsets, count](auto bytes) {
#pragma GCC unroll 4
          for (std::size_t i = 0; i < count; ++i)
            std::memcpy(to + offsets[i] * bytes, from + i * bytes, bytes);
        });
      });
}

void index_list::fold(const std::byte* packed, const raw_halo_field& field, void* op) const {
  if (field.width == 0) return;
  for_each_piece(field.element_size * field.width,
                 [&](std::size_t base, const std::uint32_t* offsets, std::size_t count, std::size_t at) {
                   field.fold(op, {field.output.data() + base, offsets, count, field.width}, packed + at);
                 });
}

}  // namespace herald::detail
