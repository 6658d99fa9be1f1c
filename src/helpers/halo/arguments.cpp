#include "helpers/halo/arguments.hpp"

#include <herald/detail/bytes.hpp>
#include <herald/detail/hash.hpp>

#include <bit>

namespace herald::detail {
namespace {

using std::to_string;

// The usual call is spelt out, so that an error can name both ranks' arguments. Any other is hashed.
struct signature {
  static constexpr int size_bits = 10;
  static constexpr int width_bits = 20;

  std::uint32_t accumulates : 1;
  std::uint32_t is_hash : 1;
  std::uint32_t element_size : size_bits;
  std::uint32_t width : width_bits;
};

bool holds(std::span<const std::byte> array, std::size_t entries, const raw_halo_field& field) {
  std::size_t entry_bytes = 0;
  std::size_t bytes = 0;
  return !__builtin_mul_overflow(field.element_size, field.width, &entry_bytes) &&
         !__builtin_mul_overflow(entries, entry_bytes, &bytes) && bytes == array.size();
}

[[gnu::cold, gnu::noinline]] std::string length_fault(const char* name, std::span<const std::byte> array,
                                                      std::size_t entries, const raw_halo_field& field) {
  return std::string{name} + " has " + to_string(array.size() / field.element_size) +
         " values, which do not make " + to_string(entries) + " entries of width " + to_string(field.width);
}

}  // namespace

std::string fault_in(const halo_call& input, std::size_t owned_count, std::size_t ghost_count) {
  if (!input.fault.empty()) return std::string{input.fault};
  const bool updates = input.direction == halo_direction::update;
  for (const raw_halo_field& field : input.fields) {
    const std::span<const std::byte> owned = updates ? field.input : field.output;
    const std::span<const std::byte> ghosts = updates ? field.output : field.input;
    if (field.element_size == 0) return "the element size is 0";
    if (!holds(owned, owned_count, field)) return length_fault("owned", owned, owned_count, field);
    if (!holds(ghosts, ghost_count, field)) return length_fault("ghosts", ghosts, ghost_count, field);
    if (!updates && field.fold == nullptr) return "the operation is null";
    for (const raw_halo_field& other : input.fields) {
      if (overlap(field.output, other.input)) return "owned and ghosts overlap";
      if (&other != &field && overlap(field.output, other.output)) return "the results of two fields overlap";
    }
  }
  return {};
}

std::uint32_t signature_of(const halo_call& input) {
  const auto pack = [&](bool is_hash, std::uint64_t element_size, std::uint64_t width) {
    return std::bit_cast<std::uint32_t>(
        signature{input.direction == halo_direction::accumulate, is_hash,
                  static_cast<std::uint32_t>(element_size) % (1U << signature::size_bits),
                  static_cast<std::uint32_t>(width) % (1U << signature::width_bits)});
  };
  if (input.fields.size() == 1) {
    const raw_halo_field& field = input.fields[0];
    if ((field.element_size >> signature::size_bits | field.width >> signature::width_bits | field.type) ==
        0) {
      return pack(false, field.element_size, field.width);
    }
  }
  std::uint64_t hash = 1;
  for (const raw_halo_field& field : input.fields) {
    hash = mix(mix(mix(hash, field.element_size), field.width), field.type);
  }
  return pack(true, hash >> signature::width_bits, hash);
}

[[gnu::noinline]] std::string difference(std::uint32_t neighbours, std::uint32_t own, int rank) {
  const auto there = std::bit_cast<signature>(neighbours);
  const auto here = std::bit_cast<signature>(own);
  const auto differs = [&](const char* what, const std::string& theirs, const std::string& ours) {
    return std::string{"the "} + what + " differs between ranks: " + theirs + " here, but " + ours +
           " on rank " + to_string(rank);
  };
  const auto call_of = [](signature one) { return one.accumulates != 0 ? "accumulate" : "update"; };
  if (there.accumulates != here.accumulates) return differs("call", call_of(there), call_of(here));
  if (there.is_hash != 0 || here.is_hash != 0) {
    return "the element size, type, width or number of fields differs from that on rank " + to_string(rank);
  }
  if (there.element_size != here.element_size) {
    return differs("element size", to_string(there.element_size), to_string(here.element_size));
  }
  return differs("width", to_string(there.width), to_string(here.width));
}

}  // namespace herald::detail
