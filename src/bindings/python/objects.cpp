// Any picklable objects. Each is sent from its own pickle, and read where it arrives.

#include "bindings/python/classes.hpp"

#include <stdexcept>

namespace herald::bindings::python {
namespace {

imported dumps{"pickle", "dumps"};
imported loads{"pickle", "loads"};

struct pickles {
  std::vector<int> receivers;
  std::vector<py::object> owners;
  std::vector<std::span<const std::byte>> bytes;
};

pickles pickle_all(py::handle by_receiver) {
  if (!py::isinstance<py::dict>(by_receiver) && !py::hasattr(by_receiver, "items")) {
    throw std::invalid_argument{std::string{"exchange takes a dict, not "} +
                                Py_TYPE(by_receiver.ptr())->tp_name};
  }
  // A list of its own, as pickling runs the user's code.
  const auto entries = py::reinterpret_steal<py::list>(PyMapping_Items(by_receiver.ptr()));
  if (!entries) throw py::error_already_set{};

  const py::int_ newest_protocol{-1};
  pickles made;
  made.receivers.reserve(entries.size());
  made.owners.reserve(entries.size());
  made.bytes.reserve(entries.size());
  for (const py::handle entry : entries) {
    const py::tuple pair{py::reinterpret_borrow<py::object>(entry)};
    made.receivers.push_back(integer_from<int>(pair[0], "the keys"));
    const py::bytes pickled = dumps(pair[1], newest_protocol);
    made.bytes.push_back(std::as_bytes(std::span{std::string_view{pickled}}));
    made.owners.push_back(pickled);
  }
  return made;
}

}  // namespace

py::dict exchange_objects(const notifier& n, py::handle by_receiver) {
  constexpr detail::collective_arguments arguments{"exchange"};
  const pickles sent = read_or_refuse(n, arguments.operation, [&] { return pickle_all(by_receiver); });
  detail::raw_inbox in;
  const detail::call input{.kind = detail::call_kind::payloadv,
                           .receivers = sent.receivers,
                           .arguments = &arguments,
                           .pieces = sent.bytes};
  without_gil([&] { detail::run(n, input, {.messages = &in}); });

  py::dict by_sender;
  const std::span<const std::size_t> offsets = in.offsets();
  for (std::size_t i = 0; i < in.size(); ++i) {
    const auto bytes = static_cast<py::ssize_t>(offsets[i + 1] - offsets[i]);
    by_sender[py::int_{in.senders()[i]}] =
        loads(py::memoryview::from_memory(in.values().data() + offsets[i], bytes, true));
  }
  return by_sender;
}

}  // namespace herald::bindings::python
