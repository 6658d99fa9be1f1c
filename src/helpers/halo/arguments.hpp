#pragma once

#include <herald/detail/raw_halo.hpp>

#include <cstdint>
#include <string>

namespace herald::detail {

/// What is wrong with a call on a halo with these counts. Empty if nothing is.
std::string fault_in(const halo_call& input, std::size_t owned_count, std::size_t ghost_count);

/// A number for all that neighbours must pass alike. It is never `halo_envelope::fault`.
std::uint32_t signature_of(const halo_call& input);

/// How a neighbour's call, known by its signature, differs from that of `rank`.
std::string difference(std::uint32_t neighbours, std::uint32_t own, int rank);

inline const char* name_of(halo_direction direction) {
  return direction == halo_direction::update ? "halo::update" : "halo::accumulate";
}

}  // namespace herald::detail
