#include "bindings/python/arguments.hpp"

#include <herald/detail/hash.hpp>

#include <stdexcept>
#include <type_traits>
#include <utility>

namespace herald::bindings::python {
namespace {

using std::to_string;

[[noreturn]] void reject(const char* name, const std::string& complaint) {
  throw std::invalid_argument{name + (" " + complaint)};
}

std::string type_name(py::handle object) { return Py_TYPE(object.ptr())->tp_name; }

/// Integers of 64 bits have no wrong sign: they are ids, or offsets that the library will find too large.
template <class Integer, class Given>
Integer narrowed(Given value, const char* name) {
  if (sizeof(Integer) < sizeof(Given) && !std::in_range<Integer>(value)) {
    reject(name, "has " + to_string(value) + ", which is out of range");
  }
  return static_cast<Integer>(value);
}

template <class Given, class Integer>
void convert(const py::array& given, std::vector<Integer>& copy, const char* name) {
  const py::array_t<Given, py::array::forcecast> wide{given};
  const auto entries = wide.template unchecked<1>();
  copy.resize(entries.size());
  for (py::ssize_t i = 0; i < entries.size(); ++i) copy[i] = narrowed<Integer>(entries(i), name);
}

py::array contiguous_array(py::handle given, const char* name) {
  py::array array = py::reinterpret_borrow<py::object>(given);
  if (array.ndim() == 0) reject(name, "must be an array or a list, not " + type_name(given));
  if ((array.flags() & py::array::c_style) == 0) array = array.attr("copy")();
  return array;
}

/// Whether an array of integers can be read as it is.
template <class Integer>
bool is_array_of(const py::array& array, const py::dtype& dtype) {
  const bool same_range = dtype.kind() == 'i' || sizeof(Integer) == sizeof(std::uint64_t);
  return dtype.itemsize() == sizeof(Integer) && same_range && dtype.byteorder() == '=' &&
         (array.flags() & py::array::c_style) != 0 &&
         reinterpret_cast<std::uintptr_t>(array.data()) % alignof(Integer) == 0;
}

imported fingerprint_of{"herald._item_types", "fingerprint"};
imported describe{"herald._item_types", "describe"};
imported converted{"herald._item_types", "converted"};
imported common_type{"herald._item_types", "common_type"};

}  // namespace

void refuse_exception(const refusal& refuse) {
  std::string cause;
  bool interrupted = false;
  try {
    throw;
  } catch (const py::error_already_set& raised) {
    cause = raised.what();
    cause = cause.substr(0, cause.find("\n\nAt:"));  // The rest is a traceback.
    interrupted = !raised.matches(PyExc_Exception);
  } catch (const std::exception& thrown) {
    cause = thrown.what();
  }
  try {
    without_gil([&] { refuse(cause); });
  } catch (const error&) {
    if (!interrupted) throw;
  }
  if (interrupted) throw;
}

template <class Integer>
Integer integer_from(py::handle given, const char* name) {
  if (PyIndex_Check(given.ptr()) == 0 || PyBool_Check(given.ptr())) {
    reject(name, "must be integers, not " + type_name(given));
  }
  int overflow = 0;
  const long long value = PyLong_AsLongLongAndOverflow(given.ptr(), &overflow);
  if (value == -1 && PyErr_Occurred() != nullptr) throw py::error_already_set{};
  if (overflow == 0) return narrowed<Integer>(value, name);

  const py::int_ large{py::reinterpret_borrow<py::object>(given)};
  const unsigned long long positive = PyLong_AsUnsignedLongLong(large.ptr());
  if (PyErr_Occurred() == nullptr) return narrowed<Integer>(positive, name);
  PyErr_Clear();
  reject(name, "has an integer of more than 64 bits");
}

template <class Integer>
integers<Integer>::integers(py::handle given, const char* name) {
  if (!py::isinstance<py::array>(given)) {
    if (!py::isinstance<py::iterable>(given))
      reject(name, "must be an array or a list, not " + type_name(given));
    copy_.reserve(py::len_hint(given));
    for (const py::handle entry : given) copy_.push_back(integer_from<Integer>(entry, name));
    return;
  }

  const auto array = py::reinterpret_borrow<py::array>(given);
  if (array.ndim() != 1) reject(name, "must have one dimension, not " + to_string(array.ndim()));
  if (array.size() == 0) return;
  const py::dtype dtype = array.dtype();
  const char kind = dtype.kind();
  if (kind != 'i' && kind != 'u')
    reject(name, "must be integers, not " + dtype.attr("name").cast<std::string>());

  if (is_array_of<Integer>(array, dtype)) {
    borrowed_ = array;
    view_ = {static_cast<const Integer*>(array.data()), static_cast<std::size_t>(array.size())};
  } else if (kind == 'i') {
    convert<std::int64_t>(array, copy_, name);
  } else {
    convert<std::uint64_t>(array, copy_, name);
  }
}

template class integers<int>;
template class integers<std::int64_t>;
template class integers<std::uint64_t>;
template std::int64_t integer_from(py::handle, const char*);
template int integer_from(py::handle, const char*);

item_type::item_type(py::dtype element, std::vector<py::ssize_t> dimensions)
    : dtype{std::move(element)}, shape{std::move(dimensions)}, bytes(dtype.itemsize()) {
  fingerprint = fingerprint_of(dtype).cast<std::uint64_t>();
  for (const py::ssize_t extent : shape) {
    bytes *= extent;
    fingerprint = detail::mix(fingerprint, extent);
  }
  if (bytes == 0) throw std::invalid_argument{"an item has no bytes"};
}

py::tuple item_type::description() const {
  py::list extents;
  for (const py::ssize_t extent : shape) extents.append(extent);
  return py::make_tuple(dtype, py::tuple{extents});
}

items::items(py::handle given, const char* name)
    : array_{contiguous_array(given, name)},
      type_{array_.dtype(), {array_.shape() + 1, array_.shape() + array_.ndim()}},
      is_empty_list_{array_.size() == 0 && py::isinstance<py::sequence>(given) &&
                     !py::hasattr(given, "dtype")} {}

items::items(py::handle given, const char* name, const item_type& type)
    : items{py::isinstance<py::array>(given) ? py::reinterpret_borrow<py::object>(given)
                                             : converted(given, type.description()),
            name} {
  if (type_.fingerprint == type.fingerprint) return;
  reject(name, "has " + describe(type_.description()).cast<std::string>() + ", not " +
                   describe(type.description()).cast<std::string>());
}

std::span<const std::byte> items::bytes() const {
  return {static_cast<const std::byte*>(array_.data()), size() * type_.bytes};
}

detail::call items::payload() const {
  return {.kind = detail::call_kind::payload,
          .values = bytes(),
          .element_size = type_.bytes,
          .alignment = alignment_for(type_.bytes),
          .width = 1};
}

detail::call items::payloadv(std::span<const std::size_t> offsets) const {
  detail::call input = payload();
  input.kind = detail::call_kind::payloadv;
  input.width = 0;
  input.offsets = offsets;
  return input;
}

void items::settle_type(const notifier& n) {
  const py::object own = is_empty_list_ ? py::object{py::none{}} : type_.description();
  const py::object like_the_others = common_type(py::cast(n), own);
  if (is_empty_list_) *this = items{like_the_others, "values"};
}

bool types_differ(const error& failure) {
  return std::string_view{failure.what()}.find(std::string{"the "} + type_argument + " differs") !=
         std::string::npos;
}

}  // namespace herald::bindings::python
