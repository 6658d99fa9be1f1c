#include "bindings/python/classes.hpp"

#include <memory>

namespace herald::bindings::python {
namespace {

notifier make_notifier(py::handle comm, py::handle algorithm) {
  const py::module_ mpi = py::module_::import("mpi4py.MPI");
  const py::object given = comm.is_none() ? mpi.attr("COMM_WORLD") : py::reinterpret_borrow<py::object>(comm);
  if (!py::isinstance(given, mpi.attr("Comm"))) throw py::type_error{"comm must be an mpi4py communicator"};
  require_running_mpi();
  // Fortran's handle spares the build mpi4py's headers.
  MPI_Comm handle = from_fortran(given.attr("py2f")().cast<MPI_Fint>());
  const std::string name = py::str(algorithm);
  return without_gil([&] { return notifier_named(handle, name); });
}

py::array notify(const notifier& n, py::handle receivers) {
  const auto listed = read_or_refuse(n, "notify", [&] { return integers<int>{receivers, "receivers"}; });
  std::vector<int> senders;
  without_gil([&] { detail::run(n, {.receivers = listed}, {.senders = &senders}); });
  return copy_of(senders);
}

struct messages_to_send {
  integers<int> receivers;
  items values;
  integers<std::size_t> offsets{};
};

py::object deliver(const notifier& n, detail::operation_name operation, messages_to_send given,
                   bool with_offsets) {
  return with_common_type(n, given.values, [&] {
    const item_type& type = given.values.type();
    auto in = std::make_unique<detail::raw_inbox>();
    const detail::collective_arguments arguments{operation, {{{type_argument, type.fingerprint}}}};
    detail::call input = with_offsets ? given.values.payloadv(given.offsets) : given.values.payload();
    input.receivers = given.receivers;
    input.arguments = &arguments;
    without_gil([&] { detail::run(n, input, {.messages = in.get()}); });
    return inbox_of(std::move(in), type);
  });
}

py::object notify_payload(const notifier& n, py::handle receivers, py::handle values) {
  constexpr detail::operation_name operation{"notify_payload"};
  const auto read = [&] { return messages_to_send{{receivers, "receivers"}, {values, "values"}}; };
  return deliver(n, operation, read_or_refuse(n, operation, read), false);
}

py::object notify_payloadv(const notifier& n, py::handle receivers, py::handle values, py::handle offsets) {
  constexpr detail::operation_name operation{"notify_payloadv"};
  const auto read = [&] {
    return messages_to_send{{receivers, "receivers"}, {values, "values"}, {offsets, "offsets"}};
  };
  return deliver(n, operation, read_or_refuse(n, operation, read), true);
}

}  // namespace

void define_notifier(py::module_& module) {
  using py::arg;
  py::class_<notifier>(module, "Notifier", R"(Tells each rank who sends to it, and delivers the data.

Making one is collective, and so is every exchange. `receivers` may be unsorted, repeat ranks and name the
caller. Bad input on one rank raises herald.Error on all, and the next call works.)")
      .def(py::init(&make_notifier), arg("comm") = py::none{}, arg("algorithm") = "auto",
           R"(Notifier(comm=None, algorithm="auto")

`comm` is an mpi4py intracommunicator, by default COMM_WORLD. `algorithm` is a name such as "nbx".)")
      .def("notify", notify, arg("receivers"), R"(notify(receivers) -> ndarray

The ranks that named this one, ascending, each once.)")
      .def("notify_payload", notify_payload, arg("receivers"), arg("values"),
           R"(notify_payload(receivers, values) -> Inbox

Sends values[i] to receivers[i]. The dtype and values.shape[1:] are the same on all ranks.)")
      .def("notify_payloadv", notify_payloadv, arg("receivers"), arg("values"), arg("offsets"),
           R"(notify_payloadv(receivers, values, offsets) -> Inbox

Sends values[offsets[i]:offsets[i + 1]] to receivers[i].)")
      .def("exchange", exchange_objects, arg("by_receiver"), R"(exchange(by_receiver) -> dict

Sends each picklable object of a dict to the rank that is its key. The result is by ascending sender.)")
      .def_property_readonly("rank", &notifier::rank, "This rank, in the communicator.")
      .def_property_readonly("size", &notifier::size, "The number of ranks.")
      .def_property_readonly(
          "description", [](const notifier& n) { return without_gil([&] { return n.description(); }); },
          "What really runs, such as \"auto (node)\".");
}

}  // namespace herald::bindings::python
