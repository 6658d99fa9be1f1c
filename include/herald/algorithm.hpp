#pragma once

#include <herald/detail/export.h>

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace herald {

/// Given this rank's receivers (ascending, distinct), appends further ranks that expect to hear from it,
/// and every rank that it expects to hear from. Order, repeats and the caller's own rank do not matter.
using superset_callback = std::function<void(std::span<const int> receivers,
                                             std::vector<int>& extra_receivers, std::vector<int>& senders)>;

/// A way to find the senders. Make one from a type in `algo`, or with `parse_algorithm`.
struct algorithm {
  std::string name = "auto";
  std::vector<int> parameters{};  ///< Empty: herald picks them.
  superset_callback callback{};
  bool trusted = false;
};

/// Reads "NAME" or "NAME:N,N,...". Throws `herald::error`. Needs no MPI.
HERALD_API algorithm parse_algorithm(std::string_view text);

/// The text that `parse_algorithm` reads.
HERALD_API std::string to_string(const algorithm& choice);

/// The name of every algorithm, "auto" last.
HERALD_API std::vector<std::string> algorithm_names();

/// docs/algorithms.md explains each of these, and how to choose.
namespace algo {

struct automatic {
  operator algorithm() const { return {"auto"}; }
};
struct allgather {
  operator algorithm() const { return {"allgather"}; }
};
struct binary {
  operator algorithm() const { return {"binary"}; }
};
struct nary {
  int top = 4;
  int interior = 4;
  int bottom = 4;
  operator algorithm() const { return {"nary", {top, interior, bottom}}; }
};
struct hub {
  operator algorithm() const { return {"hub"}; }
};
struct pex {
  operator algorithm() const { return {"pex"}; }
};
struct pcx {
  operator algorithm() const { return {"pcx"}; }
};
struct rsx {
  operator algorithm() const { return {"rsx"}; }
};
struct nbx {
  operator algorithm() const { return {"nbx"}; }
};
struct ranges {
  int count = 25;
  operator algorithm() const { return {"ranges", {count}}; }
};
struct superset {
  superset_callback callback{};  ///< Empty: all ranks.
  bool trusted = false;          ///< Drops the global check: bad input then reaches neighbours only.
  operator algorithm() const { return {"superset", {}, callback, trusted}; }
};
struct node {
  operator algorithm() const { return {"node"}; }
};

}  // namespace algo
}  // namespace herald
