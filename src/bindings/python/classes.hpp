#pragma once

// The classes of the module, each defined by a file of its own.

#include "bindings/python/results.hpp"

namespace herald::bindings::python {

void define_notifier(py::module_& module);
void define_route(py::module_& module);
void define_halo(py::module_& module);
void define_directory(py::module_& module);

py::dict exchange_objects(const notifier& n, py::handle by_receiver);

}  // namespace herald::bindings::python
