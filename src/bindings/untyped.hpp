#pragma once

// herald for callers whose element type is known only at run time: what C and Python have in common.

#include <herald/collectives/untyped.hpp>
#include <herald/directory.hpp>
#include <herald/route.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace herald::detail {

struct untyped_route {
  using direction = route::direction;

  /// `out` is an `output` for items of one width, and a `raw_inbox` for items with offsets.
  static void move(const route& along, direction way, const call& input, auto&& out) {
    along.move(way, input, out);
  }
  static std::size_t inputs(const route& along, direction way) { return along.inputs(way); }
  static std::size_t results(const route& along, direction way) { return along.results(way); }
};

}  // namespace herald::detail

namespace herald::bindings {

using detail::untyped_route;
using direction = untyped_route::direction;

/// Enough for any type of this size, as a type's alignment divides its size.
constexpr std::size_t alignment_for(std::size_t element_size) {
  constexpr std::size_t widest_vector = 64;
  return std::min(element_size & -element_size, widest_vector);
}

/// Converting a handle at any other time would abort.
inline void require_running_mpi() {
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  if (started == 0) throw error{"herald: MPI has not been initialized"};
  if (ended != 0) throw error{"herald: MPI has been finalized"};
}

inline MPI_Comm from_fortran(MPI_Fint handle) {
  require_running_mpi();
  MPI_Comm comm = MPI_Comm_f2c(handle);
  if (comm == MPI_Comm{}) throw error{"herald: " + std::to_string(handle) + " is not a communicator"};
  return comm;
}

/// Collective. A name that only this rank got wrong fails on the others too.
inline notifier notifier_named(MPI_Comm comm, const std::string& name) {
  algorithm choice;
  try {
    choice = parse_algorithm(name);
  } catch (const error& cause) {
    detail::refuse_notifier(comm, cause.what());
  }
  return notifier{comm, choice};
}

/// A global step that only compares `arguments`, and tells all ranks of any `fault`.
inline void agree(const notifier& n, const detail::collective_arguments& arguments,
                  std::string_view fault = {}) {
  std::vector<int> nobody;
  detail::run(n, {.fault = fault, .arguments = &arguments}, {.senders = &nobody});
}

/// Takes this rank's part in whichever call with a global step the others are making, and fails it.
[[noreturn]] inline void refuse(const notifier& n, detail::operation_name operation, std::string_view cause) {
  agree(n, {operation}, cause);
  throw error{"herald: " + std::string{cause}};
}

/// Collective. Whichever rank would hold an id answers for it, so all ranks take rank 0's `missing`.
inline detail::raw_directory directory_with(notifier n, std::vector<std::byte> missing) {
  detail::broadcast(n, {missing, missing, missing.size()}, 0);
  detail::raw_directory made{n, missing};
  // An unused directory is known by its place among such, which a garbage collector would change.
  made.erase({});
  return made;
}

inline void find_into(const detail::raw_directory& directory, std::span<const std::uint64_t> ids,
                      std::span<std::byte> values) {
  const auto as_it_is = [](void* memory, std::size_t) { return *static_cast<std::span<std::byte>*>(memory); };
  directory.find(ids, {values, &values, as_it_is});
}

}  // namespace herald::bindings
