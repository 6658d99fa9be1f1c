#pragma once

// Reads Python's arguments. A mistake in them must raise on every rank, so the bound functions take any
// object, and convert it within `read_or_refuse`.

#include "bindings/python/gil.hpp"
#include "bindings/python/imported.hpp"
#include "bindings/untyped.hpp"

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>

#include <cstdint>
#include <exception>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace herald::bindings::python {

namespace py = pybind11;

using refusal = std::function<void(const std::string& cause)>;

/// Calls `refuse` with the message of the exception that is being handled. A KeyboardInterrupt or SystemExit
/// is then thrown again, in place of the refusal's error.
void refuse_exception(const refusal& refuse);

/// Runs `read`. If that throws, `refuse` takes this rank's part in the call, and throws its error.
template <class Read, class Refuse>
auto read_or(Read read, Refuse refuse) {
  try {
    return read();
  } catch (const std::exception&) {
    refuse_exception(refuse);
    throw;
  }
}

/// The same for a call with a global step.
template <class Read>
auto read_or_refuse(const notifier& n, detail::operation_name operation, Read read) {
  return read_or(read, [&](const std::string& cause) { refuse(n, operation, cause); });
}

/// Integers from a NumPy array or any iterable. An array of the right type is not copied.
template <class Integer>
class integers {
 public:
  integers() = default;
  integers(py::handle given, const char* name);

  operator std::span<const Integer>() const { return borrowed_ ? view_ : copy_; }
  std::size_t size() const { return std::span<const Integer>{*this}.size(); }

 private:
  py::object borrowed_;
  std::span<const Integer> view_;
  std::vector<Integer> copy_;
};

/// One of them, such as a dictionary's key.
template <class Integer>
Integer integer_from(py::handle given, const char* name);

/// What an array's items are. Its first dimension counts them, and the others make up one.
struct item_type {
  item_type(py::dtype element, std::vector<py::ssize_t> dimensions);

  py::dtype dtype;
  std::vector<py::ssize_t> shape;
  std::size_t bytes;
  std::uint64_t fingerprint;  ///< The same on all ranks for the same dtype and shape.

  /// The dtype and shape, for Python.
  py::tuple description() const;
};

/// Values to send, from anything that `numpy.asarray` takes. A contiguous array is not copied.
class items {
 public:
  items(py::handle given, const char* name);
  /// A list is converted to `type`, unless that changes a value. An array must have it already.
  items(py::handle given, const char* name, const item_type& type);

  const py::array& array() const { return array_; }
  const item_type& type() const { return type_; }
  std::size_t size() const { return array_.shape(0); }
  std::span<const std::byte> bytes() const;

  /// These values, as one item for each message, or as the messages that `offsets` marks.
  detail::call payload() const;
  detail::call payloadv(std::span<const std::size_t> offsets) const;

  /// Collective, once the ranks know that their types differ. An empty list has no type of its own, and takes
  /// that of the other ranks. Any other difference raises.
  void settle_type(const notifier& n);

 private:
  py::array array_;
  item_type type_;
  bool is_empty_list_;
};

inline constexpr const char* type_argument = "dtype";

/// Whether a call failed because the ranks gave different values for `type_term`.
bool types_differ(const error& failure);

/// Makes a call that compares the type of `values` between the ranks.
template <class Call>
auto with_common_type(const notifier& n, items& values, Call call) {
  try {
    return call();
  } catch (const error& failure) {
    if (!types_differ(failure)) throw;
  }
  values.settle_type(n);
  return call();
}

}  // namespace herald::bindings::python
