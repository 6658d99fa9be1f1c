#include "bindings/python/results.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace herald::bindings::python {
namespace {

using numpy_api = py::detail::npy_api;

/// A view of `data`, or without that a new array. pybind11's constructors would double the time of a small
/// call.
py::array make_array(const py::dtype& dtype, std::size_t count, std::span<const py::ssize_t> item_shape,
                     const void* data = nullptr, py::handle owner = {}, int flags = 0) {
  constexpr std::size_t most_dimensions = 64;
  std::array<py::ssize_t, most_dimensions> shape;  // The item's shape came from an array, so it fits.
  shape[0] = static_cast<py::ssize_t>(count);
  std::ranges::copy(item_shape, shape.begin() + 1);

  const numpy_api& numpy = numpy_api::get();
  auto made = py::reinterpret_steal<py::array>(numpy.PyArray_NewFromDescr_(
      numpy.PyArray_Type_, dtype.inc_ref().ptr(), static_cast<int>(item_shape.size() + 1), shape.data(),
      nullptr, const_cast<void*>(data), data != nullptr ? flags : 0, nullptr));
  if (!made) throw py::error_already_set{};
  if (data != nullptr) numpy.PyArray_SetBaseObject_(made.ptr(), owner.inc_ref().ptr());
  return made;
}

template <class Integer>
const py::dtype& dtype_of() {
  static const py::dtype& kept = *new py::dtype{py::dtype::of<Integer>()};
  return kept;
}

py::handle interned(const char* name) { return PyUnicode_InternFromString(name); }

}  // namespace

py::array new_array(const item_type& type, std::size_t count) {
  return make_array(type.dtype, count, type.shape);
}

py::array copy_of(std::span<const int> ranks) {
  py::array copy = make_array(dtype_of<int>(), ranks.size(), {});
  std::ranges::copy(ranks, static_cast<int*>(copy.mutable_data()));
  return copy;
}

py::array view_of(std::span<const int> ranks, py::handle owner) {
  return make_array(dtype_of<int>(), ranks.size(), {}, ranks.data(), owner);
}

py::array view_of(std::span<const std::size_t> offsets, py::handle owner) {
  return make_array(dtype_of<py::ssize_t>(), offsets.size(), {}, offsets.data(), owner);
}

py::object inbox_of(std::unique_ptr<detail::raw_inbox> messages, const item_type& type) {
  static imported inbox_class{"herald._inbox", "Inbox"};
  static const py::handle senders = interned("senders");
  static const py::handle values = interned("values");
  static const py::handle offsets = interned("offsets");

  const auto release = [](PyObject* capsule) {
    delete static_cast<detail::raw_inbox*>(PyCapsule_GetPointer(capsule, nullptr));
  };
  const auto owner = py::reinterpret_steal<py::object>(PyCapsule_New(messages.get(), nullptr, release));
  if (!owner) throw py::error_already_set{};
  const detail::raw_inbox& in = *messages.release();

  py::object inbox = inbox_class();
  py::setattr(inbox, senders, view_of(in.senders(), owner));
  py::setattr(inbox, offsets, view_of(in.offsets(), owner));
  py::setattr(inbox, values,
              make_array(type.dtype, in.offsets().back(), type.shape, in.values().data(), owner,
                         numpy_api::NPY_ARRAY_WRITEABLE_));
  return inbox;
}

std::span<std::byte> writable_bytes(py::array& array) {
  return {static_cast<std::byte*>(array.mutable_data()), static_cast<std::size_t>(array.nbytes())};
}

}  // namespace herald::bindings::python
