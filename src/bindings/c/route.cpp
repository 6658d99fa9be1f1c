#include <herald/c/route.h>

#include "bindings/c/arguments.hpp"
#include "bindings/c/inbox.hpp"

using namespace herald::bindings;

static_assert(HERALD_DROP == herald::route::drop);

struct herald_route {
  herald::notifier notifier;
  herald::route route;
};

namespace {

[[gnu::flatten]] herald_status move_items(herald_route* handle, direction way, const void* items,
                                          size_t item_size, void* result) {
  return collective_call("route", [&] {
    const auto& [n, route] = required(handle, "the route");
    arguments given;
    const auto input = given.payload({}, untyped_route::inputs(route, way), items, item_size);
    const auto out = given.bytes(result, untyped_route::results(route, way), item_size, "the result is null");
    given.refuse_if_bad(n, "route");
    untyped_route::move(route, way, input, herald::detail::output{out});
  });
}

herald_status move_messages(herald_route* handle, direction way, const void* values, size_t element_size,
                            const size_t* offsets, herald_inbox* inbox) {
  return collective_call("route", [&] {
    const herald_route& along = required(handle, "the route");
    arguments given;
    const auto input =
        given.payloadv({}, untyped_route::inputs(along.route, way), values, element_size, offsets);
    given.check(inbox != nullptr, "the inbox is null");
    given.refuse_if_bad(along.notifier, "route");
    fill_messages(*inbox, [&](auto& out) { untyped_route::move(along.route, way, input, out); });
  });
}

}  // namespace

herald_status herald_route_create(herald_notifier* notifier, const int* owners, size_t count,
                                  herald_route** route) {
  if (route != nullptr) *route = nullptr;
  return collective_call("route", [&] {
    const herald::notifier& n = notifier_of(notifier);
    arguments given;
    const std::span<const int> listed = given.array(owners, count, "owners is null");
    given.check(route != nullptr, "the place for the route is null");
    given.refuse_if_bad(n, "route");
    *route = new herald_route{n, {n, listed}};
  });
}

void herald_route_destroy(herald_route** route) { destroy(route); }

herald_status herald_route_forward(herald_route* route, const void* items, size_t item_size, void* arrived) {
  return move_items(route, direction::forward, items, item_size, arrived);
}

herald_status herald_route_reverse(herald_route* route, const void* answers, size_t item_size, void* back) {
  return move_items(route, direction::reverse, answers, item_size, back);
}

herald_status herald_route_forwardv(herald_route* route, const void* values, size_t element_size,
                                    const size_t* offsets, herald_inbox* arrived) {
  return move_messages(route, direction::forward, values, element_size, offsets, arrived);
}

herald_status herald_route_reversev(herald_route* route, const void* values, size_t element_size,
                                    const size_t* offsets, herald_inbox* back) {
  return move_messages(route, direction::reverse, values, element_size, offsets, back);
}

herald_status herald_route_refuse(herald_route* route, const char* cause) {
  return collective_call(
      "route", [&] { refuse(required(route, "the route").notifier, "route", cause_or_default(cause)); });
}

herald_route_info herald_route_describe(const herald_route* route) {
  if (route == nullptr) return {};
  const herald::route& r = route->route;
  return {r.size(),           r.arrivals(),       r.receivers().size(),      r.receivers().data(),
          r.senders().size(), r.senders().data(), r.arrival_offsets().data()};
}
