#pragma once

#include <pybind11/pybind11.h>

#include <array>

namespace herald::bindings::python {

/// A function of Python's, for a static variable: it is imported on the first call, under the GIL, and never
/// released, since the interpreter is gone before static objects are.
class imported {
 public:
  constexpr imported(const char* module, const char* name) : module_{module}, name_{name} {}

  template <class... Handles>
  pybind11::object operator()(const Handles&... arguments) {
    if (function_ == nullptr) {
      function_ = pybind11::object{pybind11::module_::import(module_).attr(name_)}.release().ptr();
    }
    const std::array<PyObject*, sizeof...(Handles)> pointers{arguments.ptr()...};
    PyObject* const result = PyObject_Vectorcall(function_, pointers.data(), pointers.size(), nullptr);
    if (result == nullptr) throw pybind11::error_already_set{};
    return pybind11::reinterpret_steal<pybind11::object>(result);
  }

 private:
  const char* module_;
  const char* name_;
  PyObject* function_ = nullptr;
};

}  // namespace herald::bindings::python
