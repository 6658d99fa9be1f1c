#include "bindings/python/classes.hpp"

#include <memory>
#include <utility>

namespace herald::bindings::python {
namespace {

struct bound_route {
  notifier n;
  route along;
};

const route& route_in(py::handle self) { return self.cast<const bound_route&>().along; }

bound_route make_route(const notifier& n, py::handle owners) {
  const auto listed = read_or_refuse(n, "route", [&] { return integers<int>{owners, "owners"}; });
  return without_gil([&] { return bound_route{n, {n, listed}}; });
}

void move_typed(const bound_route& r, direction way, const items& values, detail::call input, auto&& out) {
  const detail::collective_arguments arguments{"route", {{{type_argument, values.type().fingerprint}}}};
  input.arguments = &arguments;
  without_gil([&] { untyped_route::move(r.along, way, input, out); });
}

template <direction way>
py::array move_items(const bound_route& r, py::handle given) {
  items values = read_or_refuse(r.n, "route", [&] { return items{given, "the input"}; });
  return with_common_type(r.n, values, [&] {
    py::array result = read_or_refuse(
        r.n, "route", [&] { return new_array(values.type(), untyped_route::results(r.along, way)); });
    move_typed(r, way, values, values.payload(), detail::output{writable_bytes(result)});
    return result;
  });
}

template <direction way>
py::object move_messages(const bound_route& r, py::handle values, py::handle offsets) {
  auto given = read_or_refuse(r.n, "route", [&] {
    return std::pair{items{values, "values"}, integers<std::size_t>{offsets, "offsets"}};
  });
  return with_common_type(r.n, given.first, [&] {
    auto in = std::make_unique<detail::raw_inbox>();
    move_typed(r, way, given.first, given.first.payloadv(given.second), *in);
    return inbox_of(std::move(in), given.first.type());
  });
}

}  // namespace

void define_route(py::module_& module) {
  using py::arg;
  module.attr("DROP") = route::drop;
  py::class_<bound_route>(module, "Route", R"(One destination per item, discovered once.

Any number of arrays can then travel there and back. Making a route and moving data are collective.)")
      .def(py::init(&make_route), arg("notifier"), arg("owners"), R"(Route(notifier, owners)

Item i will go to rank owners[i], or nowhere if that is herald.DROP.)")
      .def("forward", move_items<direction::forward>, arg("items"), R"(forward(items) -> ndarray

The items that arrive, ordered by sender, then in the sender's order.)")
      .def("reverse", move_items<direction::reverse>, arg("answers"), R"(reverse(answers) -> ndarray

Sends one answer for each arrived item back, into the original order. A dropped item gets zero bytes.)")
      .def("forwardv", move_messages<direction::forward>, arg("values"), arg("offsets"),
           R"(forwardv(values, offsets) -> Inbox

Item i is values[offsets[i]:offsets[i + 1]]. Each arrives as one message.)")
      .def("reversev", move_messages<direction::reverse>, arg("values"), arg("offsets"),
           R"(reversev(values, offsets) -> Inbox

Message i of the result answers item i. A dropped item's is empty.)")
      .def_property_readonly(
          "size", [](py::handle self) { return route_in(self).size(); }, "Items here, dropped ones included.")
      .def_property_readonly(
          "arrivals", [](py::handle self) { return route_in(self).arrivals(); }, "Items that arrive here.")
      .def_property_readonly(
          "receivers", [](py::handle self) { return view_of(route_in(self).receivers(), self); },
          "The ranks that get items from this one, ascending.")
      .def_property_readonly(
          "senders", [](py::handle self) { return view_of(route_in(self).senders(), self); },
          "The ranks that send items to this one, ascending.")
      .def_property_readonly(
          "arrival_offsets", [](py::handle self) { return view_of(route_in(self).arrival_offsets(), self); },
          "Where the items of each sender begin, and then `arrivals`.");
}

}  // namespace herald::bindings::python
