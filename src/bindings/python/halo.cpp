#include "bindings/arithmetic.hpp"
#include "bindings/python/classes.hpp"

#include <memory>
#include <optional>
#include <stdexcept>
#include <utility>

namespace herald::bindings::python {
namespace {

using detail::halo_direction;
using detail::raw_halo;
using index_list = integers<std::int64_t>;

/// Holds what may only be destroyed while no other thread is in a call.
template <class T>
class guarded {
 public:
  template <class From>
  explicit guarded(std::in_place_t, From&& from) : held_{std::make_unique<T>(std::forward<From>(from))} {}
  guarded(guarded&&) noexcept = default;
  ~guarded() {
    if (held_) waiting_thread::destroy_when_none(std::move(held_));
  }
  T* operator->() const { return held_.get(); }

 private:
  std::unique_ptr<T> held_;
};

using bound_halo = guarded<raw_halo>;

bound_halo make_halo(const notifier& n, py::handle owned_count, py::handle owners, py::handle indices) {
  const auto count =
      read_or_refuse(n, "halo", [&] { return integer_from<std::int64_t>(owned_count, "owned_count"); });
  const auto ranks = read_or_refuse(n, "halo", [&] { return index_list{owners, "owners"}; });
  const auto entries = read_or_refuse(n, "halo", [&] { return index_list{indices, "indices"}; });
  return bound_halo{std::in_place, without_gil([&] { return raw_halo{n, count, ranks, entries}; })};
}

bound_halo halo_from_ids(const notifier& n, py::handle owned_ids, py::handle ghost_ids) {
  const auto owned = read_or_refuse(n, "halo::from_ids", [&] { return index_list{owned_ids, "owned_ids"}; });
  const auto ghosts = read_or_refuse(n, "halo::from_ids", [&] { return index_list{ghost_ids, "ghost_ids"}; });
  return bound_halo{std::in_place, without_gil([&] { return raw_halo::from_ids(n, owned, ghosts); })};
}

arithmetic arithmetic_of(const py::dtype& dtype, py::handle op) {
  static imported codes_of{"herald._arithmetic", "codes"};
  const auto [type, operation] = codes_of(dtype, op).cast<std::pair<int, int>>();
  return arithmetic_for(type, operation);
}

/// The arrays of one exchange.
struct halo_arrays {
  py::object result;  // The caller's array.
  items output;       // The same, or a contiguous copy of it.
  items input;
  detail::raw_halo_field field;

  bool is_copy() const { return !output.array().is(result); }
};

halo_arrays read_arrays(halo_direction direction, py::handle given, py::object result, py::handle op) {
  const bool updates = direction == halo_direction::update;
  const char* const result_name = updates ? "ghosts" : "owned";
  if (!py::isinstance<py::array>(result) || !py::reinterpret_borrow<py::array>(result).writeable()) {
    throw std::invalid_argument{std::string{result_name} + " must be a NumPy array that can be written"};
  }
  // Whole items are written, so a view that leaves out some of its array's fields needs a copy.
  static imported hides_fields{"herald._item_types", "hides_fields"};
  const bool is_partial =
      py::reinterpret_borrow<py::array>(result).dtype().kind() == 'V' && hides_fields(result).cast<bool>();
  items output{is_partial ? result.attr("copy")() : result, result_name};
  items input{given, updates ? "owned" : "ghosts", output.type()};

  const item_type& type = output.type();
  const arithmetic chosen = updates ? arithmetic{type.bytes} : arithmetic_of(type.dtype, op);
  if (!updates && reinterpret_cast<std::uintptr_t>(output.bytes().data()) % type.dtype.alignment() != 0) {
    throw std::invalid_argument{"owned is not aligned for its dtype"};
  }
  py::array written = output.array();
  const detail::raw_halo_field field{input.bytes(),       writable_bytes(written),
                                     chosen.element_size, type.bytes / chosen.element_size,
                                     chosen.fold,         type.fingerprint};
  return {std::move(result), std::move(output), std::move(input), field};
}

/// An update without an array for the ghosts makes one.
halo_arrays update_arrays(const bound_halo& h, py::handle owned, py::handle ghosts) {
  if (!ghosts.is_none())
    return read_arrays(halo_direction::update, owned, py::reinterpret_borrow<py::object>(ghosts), {});
  const items values{owned, "owned"};
  return read_arrays(halo_direction::update, values.array(), new_array(values.type(), h->ghost_count()), {});
}

halo_arrays accumulation_arrays(py::handle ghosts, py::handle owned, py::handle op) {
  return read_arrays(halo_direction::accumulate, ghosts, py::reinterpret_borrow<py::object>(owned), op);
}

template <class Read>
py::object run_exchange(const bound_halo& h, halo_direction direction, Read read) {
  const halo_arrays arrays =
      read_or(read, [&](const std::string& cause) { h->run({direction, {}, {}, cause}); });
  without_gil([&] { h->run({direction, {&arrays.field, 1}}); });
  if (arrays.is_copy()) arrays.result[py::ellipsis{}] = arrays.output.array();
  return arrays.result;
}

/// Garbage is collected at different times on different ranks, so that must not wait for anybody.
struct abandoned_exchange : pending_exchange {
  explicit abandoned_exchange(pending_exchange started) : pending_exchange{std::move(started)} {}
  ~abandoned_exchange() { abandon(); }
};

struct bound_exchange {
  py::object result;
  guarded<abandoned_exchange> pending;
};

template <class Read>
bound_exchange start_exchange(const bound_halo& h, halo_direction direction, Read read) {
  std::optional<halo_arrays> arrays;
  std::optional<guarded<abandoned_exchange>> started;
  try {
    arrays = read();
    if (arrays->is_copy()) {
      throw std::invalid_argument{
          "the result of a non-blocking exchange must be contiguous, and have all of its array's fields"};
    }
  } catch (const std::exception&) {
    refuse_exception([&](const std::string& cause) {
      started.emplace(std::in_place, h->start({direction, {}, {}, cause}));
    });
    return {py::none{}, std::move(*started)};
  }
  pending_exchange good = without_gil([&] { return h->start({direction, {&arrays->field, 1}}); });
  return {arrays->result, guarded<abandoned_exchange>{std::in_place, std::move(good)}};
}

void define_pending(py::module_& module) {
  py::class_<bound_exchange>(module, "PendingExchange", R"(A halo's exchange in flight.

Its input has been read. Its result is written by `test` or `wait`; without them, the exchange is given up.)")
      .def(
          "test", [](bound_exchange& e) { return without_gil([&] { return e.pending->test(); }); },
          "test() -> bool\n\nFinishes the exchange if that takes no waiting. Any error is kept for `wait`.")
      .def(
          "wait",
          [](bound_exchange& e) {
            without_gil([&] { e.pending->wait(); });
            return e.result;
          },
          "wait() -> ndarray\n\nFinishes the exchange, and returns the array that it wrote.");
}

}  // namespace

void define_halo(py::module_& module) {
  using py::arg;
  const py::object add = py::module_::import("numpy").attr("add");
  define_pending(module);
  py::class_<bound_halo>(module, "Halo", R"(Ghost exchange: discovers once who holds copies of whose entries.

Making a halo is collective. All ranks start its exchanges in the same order, but each waits only for its own
neighbours. So bad input raises on its rank, and on those that expect data from it.)")
      .def(py::init(&make_halo), arg("notifier"), arg("owned_count"), arg("owners"), arg("indices"),
           R"(Halo(notifier, owned_count, owners, indices)

Ghost i is a copy of entry indices[i] of rank owners[i].)")
      .def_static("from_ids", halo_from_ids, arg("notifier"), arg("owned_ids"), arg("ghost_ids"),
                  R"(from_ids(notifier, owned_ids, ghost_ids) -> Halo

Ghost i is a copy of the entry, on any rank, whose id is ghost_ids[i].)")
      .def(
          "update",
          [](const bound_halo& h, py::handle owned, py::handle ghosts) {
            return run_exchange(h, halo_direction::update, [&] { return update_arrays(h, owned, ghosts); });
          },
          arg("owned"), arg("ghosts") = py::none{}, R"(update(owned, ghosts=None) -> ndarray

Copies each owned entry to its ghosts, and returns those: in `ghosts`, or else in a new array.)")
      .def(
          "accumulate",
          [](const bound_halo& h, py::handle ghosts, py::handle owned, py::handle op) {
            return run_exchange(h, halo_direction::accumulate,
                                [&] { return accumulation_arrays(ghosts, owned, op); });
          },
          arg("ghosts"), arg("owned"), arg("op") = add, R"(accumulate(ghosts, owned, op=numpy.add) -> ndarray

Folds each ghost into `owned`, by rank and then by ghost, with numpy's add, multiply, minimum or maximum.)")
      .def(
          "start_update",
          [](const bound_halo& h, py::handle owned, py::handle ghosts) {
            return start_exchange(h, halo_direction::update, [&] { return update_arrays(h, owned, ghosts); });
          },
          arg("owned"), arg("ghosts") = py::none{}, R"(start_update(owned, ghosts=None) -> PendingExchange

The non-blocking update. `ghosts` must be contiguous.)")
      .def(
          "start_accumulate",
          [](const bound_halo& h, py::handle ghosts, py::handle owned, py::handle op) {
            return start_exchange(h, halo_direction::accumulate,
                                  [&] { return accumulation_arrays(ghosts, owned, op); });
          },
          arg("ghosts"), arg("owned"), arg("op") = add,
          R"(start_accumulate(ghosts, owned, op=numpy.add) -> PendingExchange

The non-blocking accumulation. `owned` must be contiguous.)")
      .def_property_readonly(
          "owned_count", [](const bound_halo& h) { return h->owned_count(); },
          "The entries that this rank owns.")
      .def_property_readonly(
          "ghost_count", [](const bound_halo& h) { return h->ghost_count(); },
          "The ghosts that this rank holds.")
      .def_property_readonly(
          "senders", [](py::handle self) { return view_of(self.cast<const bound_halo&>()->senders(), self); },
          "The ranks that send here in an update, ascending.")
      .def_property_readonly(
          "receivers",
          [](py::handle self) { return view_of(self.cast<const bound_halo&>()->receivers(), self); },
          "The ranks that this one sends to in an update, ascending.");
}

}  // namespace herald::bindings::python
