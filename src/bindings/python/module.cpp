#include <herald/version.hpp>

#include "bindings/python/classes.hpp"

namespace herald::bindings::python {
namespace {

// The MPIs have different handles, so a mismatch would crash.
void require_same_mpi() {
#ifdef OPEN_MPI
  constexpr bool built_with_open_mpi = true;
#else
  constexpr bool built_with_open_mpi = false;
#endif
  const py::tuple vendor = py::module_::import("mpi4py.MPI").attr("get_vendor")();
  const std::string name = py::str(vendor[0]);
  if ((name == "Open MPI") == built_with_open_mpi) return;
  throw py::import_error{
      "mpi4py uses " + name + ", but herald was built with another MPI. Install herald again, " +
      "with --config-settings=setup-args=-Dmpi=" + (built_with_open_mpi ? "mpich" : "ompi-c")};
}

void define_error(py::module_& module) {
  // Never released, since the interpreter is gone before static objects are.
  static const py::handle type = py::exception<error>{module, "Error", PyExc_ValueError}.release();
  type.attr("__doc__") =
      "Bad input. A collective call raises it on every rank, naming the rank and the cause.";
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      std::rethrow_exception(std::move(thrown));
    } catch (const error& cause) {
      // A long cause is cut short on its way between ranks, perhaps within a letter.
      const std::string text = cause.what();
      const auto message =
          py::reinterpret_steal<py::object>(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
      if (message) PyErr_SetObject(type.ptr(), message.ptr());
    }
  });
}

}  // namespace

PYBIND11_MODULE(_herald, module) {
  require_same_mpi();
  py::options options;
  options.disable_function_signatures();  // They would call every argument a handle.
  module.attr("__name__") = "herald";     // Where users find the classes.

  module.attr("__version__") = version();
  module.def(
      "algorithm_names",
      [] {
        py::list names;
        for (const std::string& name : algorithm_names()) names.append(name);
        return names;
      },
      "algorithm_names() -> list[str]\n\nThe name of every algorithm, \"auto\" last.");
  define_error(module);
  define_notifier(module);
  define_route(module);
  define_halo(module);
  define_directory(module);
  module.attr("__name__") = "herald._herald";
}

}  // namespace herald::bindings::python
