#include "bindings/python/classes.hpp"

#include <memory>
#include <utility>

namespace herald::bindings::python {
namespace {

using id_list = integers<std::uint64_t>;

struct bound_directory {
  notifier n;
  item_type type;
  detail::raw_directory entries;
};

std::unique_ptr<bound_directory> make_directory(const notifier& n, py::handle missing) {
  items one = read_or_refuse(n, "directory", [&] {
    return items{py::array{py::reinterpret_borrow<py::object>(missing)}[py::none{}], "missing"};
  });
  with_common_type(n, one, [&] {
    without_gil([&] { agree(n, {"directory", {{{type_argument, one.type().fingerprint}}}}); });
  });
  const std::span<const std::byte> value = one.bytes();
  auto entries = without_gil([&] { return directory_with(n, {value.begin(), value.end()}); });
  return std::make_unique<bound_directory>(bound_directory{n, one.type(), std::move(entries)});
}

template <bool replace>
void store(bound_directory& d, py::handle ids, py::handle values) {
  const auto given = read_or_refuse(
      d.n, "directory", [&] { return std::pair{id_list{ids, "ids"}, items{values, "values", d.type}}; });
  const std::span<const std::byte> bytes = given.second.bytes();
  without_gil([&] { d.entries.store(given.first, bytes, replace); });
}

void erase(bound_directory& d, py::handle ids) {
  const auto listed = read_or_refuse(d.n, "directory", [&] { return id_list{ids, "ids"}; });
  without_gil([&] { d.entries.erase(listed); });
}

py::array find(const bound_directory& d, py::handle ids) {
  const auto listed = read_or_refuse(d.n, "directory", [&] { return id_list{ids, "ids"}; });
  py::array found = read_or_refuse(d.n, "directory", [&] { return new_array(d.type, listed.size()); });
  const std::span<std::byte> room = writable_bytes(found);
  without_gil([&] { find_into(d.entries, listed, room); });
  return found;
}

}  // namespace

void define_directory(py::module_& module) {
  using py::arg;
  py::class_<bound_directory>(module, "Directory", R"(A map from 64-bit ids to values, spread over the ranks.

Making one, changing it and looking up are collective. Any rank may name any id, any number of times. Entries
take effect in rank order, then in list order.)")
      .def(py::init(&make_directory), arg("notifier"), arg("missing"), R"(Directory(notifier, missing)

`missing` is what `find` gives for an id with no entry. It also sets the dtype and shape of every value.)")
      .def("insert", store<false>, arg("ids"), arg("values"), R"(insert(ids, values)

Adds the ids that are missing. Of several values for one id, the first stays.)")
      .def("update", store<true>, arg("ids"), arg("values"), R"(update(ids, values)

Sets the ids' values, adding those that are missing. Of several values for one id, the last stays.)")
      .def("erase", erase, arg("ids"), R"(erase(ids)

Removes the ids that are present.)")
      .def("find", find, arg("ids"), R"(find(ids) -> ndarray

One value for each id, in the same order.)")
      .def_property_readonly(
          "local_size", [](const bound_directory& d) { return d.entries.local_size(); },
          "The entries that this rank holds.");
}

}  // namespace herald::bindings::python
