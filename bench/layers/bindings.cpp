// The same calls from C and from Fortran, beside C++.

#include <herald/herald.h>
#include <herald/herald.hpp>

#include "layers/c_caller.hpp"
#include "layers/traffic.hpp"

#include <memory>
#include <numeric>
#include <optional>

// In bindings.f90.
extern "C" {
using fortran_value = herald::bench::layers::value;
void fortran_open(MPI_Fint comm);
void fortran_close();
void fortran_notify(int count, const int* receivers);
const fortran_value* fortran_payload(int count, const int* receivers, int width, const fortran_value* values);
const fortran_value* fortran_payloadv(int count, const int* receivers, const fortran_value* values,
                                      const int* offsets);
const int* fortran_senders(std::size_t* count);
void fortran_make_helpers(int count, const int* owners, const std::int64_t* indices, const fortran_value* ids,
                          const fortran_value* values);
void fortran_route(int count, const fortran_value* items, int arrivals, fortran_value* arrived,
                   fortran_value* back);
void fortran_update(int count, const fortran_value* owned, fortran_value* ghosts);
void fortran_accumulate(int count, const fortran_value* ghosts, fortran_value* owned);
void fortran_find(int count, const fortran_value* ids, fortran_value* found);
}

#ifdef HERALD_HAVE_FORTRAN
#define IF_FORTRAN(...) __VA_ARGS__
#else
#define IF_FORTRAN(...) [] { return nullptr; }()
#endif

namespace herald::bench::layers {
namespace {

using call = decltype(contender::call);

template <class Handle>
auto owning(Handle* handle, void (*destroy)(Handle**)) {
  return std::shared_ptr<Handle>{handle, [destroy](Handle* finished) { destroy(&finished); }};
}

void hold_languages(const contest& rules, const char* name, const call& cpp, const call& c,
                    const call& fortran) {
  rules.hold(name, {{"C++", true, cpp}, {"C", false, c}, {"Fortran", false, fortran}});
}

void three_calls(const contest& rules, c_caller& c) {
  notifier n = rules.n;
  const traffic t{rules};
  const auto c_got = [&](std::size_t round) {
    return t.was_delivered(round, {c.in.senders, c.in.count}, static_cast<value*>(c.in.values));
  };
  IF_FORTRAN(const auto fortran_got = [&](std::size_t round, const value* arrived) {
    std::size_t count = 0;
    const int* const senders = fortran_senders(&count);
    return t.was_delivered(round, {senders, count}, arrived);
  });

  std::vector<int> senders;
  hold_languages(
      rules, "notify",
      [&](std::size_t round, bool verify) {
        n.notify(t.receivers[round], senders);
        return !verify || t.was_delivered(round, senders);
      },
      [&](std::size_t round, bool verify) {
        return herald_notify(c.handle, t.receivers[round].data(), t.messages, &c.in) == HERALD_OK &&
               (!verify || c_got(round));
      },
      IF_FORTRAN([&](std::size_t round, bool verify) {
        fortran_notify(t.messages, t.receivers[round].data());
        return !verify || fortran_got(round, nullptr);
      }));
  if (t.width == 0) return;

  inbox<value> in;
  hold_languages(
      rules, "payload",
      [&](std::size_t round, bool verify) {
        n.notify_payload(t.receivers[round], t.values[round], t.width, in);
        return !verify || t.was_delivered(round, in);
      },
      [&](std::size_t round, bool verify) {
        return herald_notify_payload(c.handle, t.receivers[round].data(), t.messages, t.values[round].data(),
                                     t.width * sizeof(value), &c.in) == HERALD_OK &&
               (!verify || c_got(round));
      },
      IF_FORTRAN([&](std::size_t round, bool verify) {
        const value* const arrived = fortran_payload(t.messages, t.receivers[round].data(),
                                                     static_cast<int>(t.width), t.values[round].data());
        return !verify || fortran_got(round, arrived);
      }));

  std::vector<int> from_one(t.offsets.begin(), t.offsets.end());
  for (int& offset : from_one) ++offset;
  hold_languages(
      rules, "payloadv",
      [&](std::size_t round, bool verify) {
        n.notify_payloadv(t.receivers[round], t.values[round], t.offsets, in);
        return !verify || t.was_delivered(round, in);
      },
      [&](std::size_t round, bool verify) {
        return herald_notify_payloadv(c.handle, t.receivers[round].data(), t.messages, t.values[round].data(),
                                      sizeof(value), t.offsets.data(), &c.in) == HERALD_OK &&
               (!verify || c_got(round));
      },
      IF_FORTRAN([&](std::size_t round, bool verify) {
        const value* const arrived =
            fortran_payloadv(t.messages, t.receivers[round].data(), t.values[round].data(), from_one.data());
        return !verify || fortran_got(round, arrived);
      }));
}

/// Item i of each rank refers to a random entry of a random rank. All three languages write into one array,
/// which must then hold what C++ gave at first.
class random_references {
 public:
  explicit random_references(const contest& rules) : rules_{rules} {
    for (std::size_t i = 0; i < rules.items; ++i) {
      const std::uint64_t id = rules.draw(rules.n.rank(), rounds, i) % (rules.n.size() * rules.items);
      wanted.push_back(id);
      owners.push_back(static_cast<int>(id / rules.items));
      indices.push_back(static_cast<std::int64_t>(id % rules.items));
      ids.push_back(rules.n.rank() * rules.items + i);
      for (std::size_t round = 0; round < rounds; ++round)
        values[round].push_back(rules.draw(rules.n.rank(), round, i));
    }
  }

  /// Each of the three takes the round's values, and writes `result`.
  template <class Cpp, class C, class Fortran>
  void hold(const char* name, Cpp cpp, C c, Fortran fortran) {
    std::array<std::vector<value>, rounds> expected;
    for (std::size_t round = 0; round < rounds; ++round) {
      result.assign(rules_.items, 0);
      cpp(values[round]);
      expected[round] = result;
    }
    const auto checked = [&]<class One>(One one) -> call {
      if constexpr (std::is_null_pointer_v<One>) {
        return nullptr;
      } else {
        return [&, one](std::size_t round, bool verify) {
          if (verify) std::ranges::fill(result, 0);
          one(values[round]);
          return !verify || result == expected[round];
        };
      }
    };
    hold_languages(rules_, name, checked(cpp), checked(c), checked(fortran));
  }

  std::vector<int> owners;
  std::vector<std::int64_t> indices;
  std::vector<std::uint64_t> wanted;  ///< The id of that entry.
  std::vector<std::uint64_t> ids;     ///< Of this rank's entries.
  std::array<std::vector<value>, rounds> values;
  std::vector<value> result;

 private:
  const contest& rules_;
};

void helpers(const contest& rules, const c_caller& c) {
  using values = const std::vector<value>&;
  random_references r{rules};
  const std::size_t count = rules.items;
  [[maybe_unused]] const int items = static_cast<int>(count);
  IF_FORTRAN(
      fortran_make_helpers(items, r.owners.data(), r.indices.data(), r.ids.data(), r.values[0].data()));

  const route cpp_route{rules.n, r.owners};
  herald_route* c_route = nullptr;
  herald_route_create(c.handle, r.owners.data(), count, &c_route);
  const auto route_owner = owning(c_route, herald_route_destroy);
  std::vector<value> arrived(cpp_route.arrivals());
  r.hold(
      "route, forward and reverse",
      [&](values sent) {
        cpp_route.forward(sent, arrived);
        cpp_route.reverse(arrived, r.result);
      },
      [&](values sent) {
        herald_route_forward(c_route, sent.data(), sizeof(value), arrived.data());
        herald_route_reverse(c_route, arrived.data(), sizeof(value), r.result.data());
      },
      IF_FORTRAN([&](values sent) {
        fortran_route(items, sent.data(), static_cast<int>(arrived.size()), arrived.data(), r.result.data());
      }));

  const halo cpp_halo{rules.n, count, r.owners, r.indices};
  herald_halo* c_halo = nullptr;
  herald_halo_create(c.handle, count, r.owners.data(), r.indices.data(), count, &c_halo);
  const auto halo_owner = owning(c_halo, herald_halo_destroy);
  r.hold(
      "halo update", [&](values owned) { cpp_halo.update(owned, r.result); },
      [&](values owned) { herald_halo_update(c_halo, owned.data(), r.result.data(), sizeof(value)); },
      IF_FORTRAN([&](values owned) { fortran_update(items, owned.data(), r.result.data()); }));
  r.hold(
      "halo accumulate", [&](values ghosts) { cpp_halo.accumulate(ghosts, r.result, std::plus{}); },
      [&](values ghosts) {
        herald_halo_accumulate(c_halo, ghosts.data(), r.result.data(), HERALD_UINT64, 1, HERALD_SUM);
      },
      IF_FORTRAN([&](values ghosts) { fortran_accumulate(items, ghosts.data(), r.result.data()); }));

  directory<value> cpp_directory{rules.n};
  cpp_directory.insert(r.ids, r.values[0]);
  herald_directory* c_directory = nullptr;
  herald_directory_create(c.handle, nullptr, sizeof(value), &c_directory);
  const auto directory_owner = owning(c_directory, herald_directory_destroy);
  herald_directory_insert(c_directory, r.ids.data(), count, r.values[0].data());
  std::vector<std::optional<value>> answers;
  const auto found = [&](const auto& all) {
    return std::ranges::equal(all, r.wanted, [&](auto answer, std::uint64_t id) {
      return answer == rules.draw(id / count, 0, id % count);
    });
  };
  hold_languages(
      rules, "directory find",
      [&](std::size_t, bool verify) {
        cpp_directory.find(r.wanted, answers);
        return !verify || found(answers);
      },
      [&](std::size_t, bool verify) {
        herald_directory_find(c_directory, r.wanted.data(), count, r.result.data());
        return !verify || found(std::exchange(r.result, std::vector<value>(count)));
      },
      IF_FORTRAN([&](std::size_t, bool verify) {
        fortran_find(items, r.wanted.data(), r.result.data());
        return !verify || found(std::exchange(r.result, std::vector<value>(count)));
      }));
}

/// Each item is a call of its own. Fortran has neither of these.
void item_by_item(const contest& rules, c_caller& c) {
  notifier n = rules.n;
  random_references r{rules};
  const auto for_each_item = [&](const std::vector<value>& sent, auto visit) {
    for (std::size_t i = 0; i < sent.size(); ++i) visit(r.owners[i], sent[i]);
  };
  const auto hold = [&](const char* name, auto cpp, auto in_c) {
    std::array<value, rounds> expected{};
    for (std::size_t round = 0; round < rounds; ++round) expected[round] = cpp(r.values[round]);
    const auto checked = [&](auto one) {
      return [&, one](std::size_t round, bool) { return one(r.values[round]) == expected[round]; };
    };
    rules.hold(name, {{"C++", true, checked(cpp)}, {"C, item by item", false, checked(in_c)}});
  };

  outbox<value> cpp_outbox;
  inbox<value> in;
  herald_outbox* c_outbox = nullptr;
  herald_outbox_create(sizeof(value), &c_outbox);
  const auto outbox_owner = owning(c_outbox, herald_outbox_destroy);
  const auto sum_of = [](const void* items, std::size_t count) {
    return std::reduce(static_cast<const value*>(items), static_cast<const value*>(items) + count);
  };
  hold(
      "outbox",
      [&](const std::vector<value>& sent) {
        for_each_item(sent, [&](int to, value item) { cpp_outbox.push(to, item); });
        cpp_outbox.send(n, in);
        return sum_of(in.values().data(), in.values().size());
      },
      [&](const std::vector<value>& sent) {
        for_each_item(
            sent, [&](int to, const value& item) { herald_outbox_push(c_outbox, to, &item, sizeof item); });
        herald_outbox_send(c_outbox, c.handle, &c.in);
        return sum_of(c.in.values, c.in.offsets[c.in.count]);
      });

  message_queue<value> cpp_queue{n};
  herald_queue* c_queue = nullptr;
  herald_queue_create(c.handle, sizeof(value), 0, &c_queue);
  const auto queue_owner = owning(c_queue, herald_queue_destroy);
  struct run {
    const std::vector<int>& owners;
    const std::vector<value>& sent;
    value sum = 0;
  };
  const herald_producer produce = [](void* context, herald_queue* queue) {
    const run& now = *static_cast<run*>(context);
    for (std::size_t i = 0; i < now.sent.size(); ++i)
      herald_queue_send(queue, now.owners[i], &now.sent[i], sizeof(value));
    return 0;
  };
  const herald_handler add = [](void* context, herald_queue*, int, const void* items, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i)
      static_cast<run*>(context)->sum += static_cast<const value*>(items)[i];
    return 0;
  };
  hold(
      "message queue",
      [&](const std::vector<value>& sent) {
        value sum = 0;
        cpp_queue.run([&] { for_each_item(sent, [&](int to, value item) { cpp_queue.send(to, item); }); },
                      [&](int, value item) { sum += item; });
        return sum;
      },
      [&](const std::vector<value>& sent) {
        run now{r.owners, sent};
        herald_queue_run(c_queue, produce, add, &now);
        return now.sum;
      });
}

}  // namespace

void bindings_contest(const contest& rules) {
  c_caller c{rules.n.comm()};
  IF_FORTRAN(fortran_open(MPI_Comm_c2f(rules.n.comm())));
  three_calls(rules, c);
  if (rules.items > 0) helpers(rules, c);
  if (rules.items > 0) item_by_item(rules, c);
  IF_FORTRAN(fortran_close());
}

}  // namespace herald::bench::layers
