#include "bindings/python/classes.hpp"

namespace herald::bindings::python {
namespace {

const typed_inbox& inbox_in(py::handle self) { return self.cast<const typed_inbox&>(); }

/// Messages `first` up to `last`, end to end.
py::array values_of(py::handle self, const typed_inbox& in, std::size_t first, std::size_t last) {
  const std::span<const std::size_t> offsets = in.messages.offsets();
  return in.type.array(offsets[last] - offsets[first],
                       in.messages.values().data() + offsets[first] * in.type.bytes, self);
}

py::array all_values(py::handle self) {
  const typed_inbox& in = inbox_in(self);
  return values_of(self, in, 0, in.messages.size());
}

py::array one_message(py::handle self, py::ssize_t index) {
  const typed_inbox& in = inbox_in(self);
  const std::size_t i = index < 0 ? index + in.messages.size() : index;
  if (i >= in.messages.size()) throw py::index_error{"the inbox has no message " + std::to_string(index)};
  return values_of(self, in, i, i + 1);
}

py::iterator senders_and_messages(py::handle self) {
  const py::module_ builtins = py::module_::import("builtins");
  const py::object indices = builtins.attr("range")(py::len(self));
  return builtins.attr("zip")(self.attr("senders").attr("tolist")(),
                              builtins.attr("map")(self.attr("__getitem__"), indices));
}

}  // namespace

void define_inbox(py::module_& module) {
  py::class_<typed_inbox>(module, "Inbox", R"(The messages that one call delivered.

They are ordered by sender, then as each sender listed them. `inbox[i]` is the values of message i, and
iteration gives (sender, values) pairs. All arrays are views that keep the inbox alive.)")
      .def_property_readonly(
          "senders", [](py::handle self) { return view_of(inbox_in(self).messages.senders(), self); },
          "The sender of each message.")
      .def_property_readonly("values", all_values, "All messages, end to end.")
      .def_property_readonly(
          "offsets", [](py::handle self) { return view_of(inbox_in(self).messages.offsets(), self); },
          "Message i is values[offsets[i]:offsets[i + 1]].")
      .def("__len__", [](const typed_inbox& in) { return in.messages.size(); })
      .def("__getitem__", one_message)
      .def("__iter__", senders_and_messages);
}

}  // namespace herald::bindings::python
