#include <herald/c/halo.h>

#include "base/aligned_memory.hpp"
#include "bindings/arithmetic.hpp"
#include "bindings/c/arguments.hpp"

#include <memory>
#include <vector>

using namespace herald::bindings;
using herald::detail::halo_direction;
using herald::detail::raw_halo;

struct herald_halo {
  raw_halo raw;
  size_t owned_count = raw.owned_count();
  size_t ghost_count = raw.ghost_count();
};

struct herald_halo_request {
  herald::pending_exchange pending;
};

namespace {

template <class Make>
herald_status create_halo(herald_notifier* notifier, herald_halo** halo, Make make) {
  if (halo != nullptr) *halo = nullptr;
  return collective_call("halo", [&] {
    arguments given;
    given.check(halo != nullptr, "the place for the halo is null");
    const raw_halo made = make(notifier_of(notifier), given);
    *halo = new herald_halo{made};
  });
}

struct users_fold {
  herald_fold fold;
  void* context;
  size_t entry_size;

  static void fold_entries(void* self, const herald::detail::halo_entries& entries, const std::byte* values) {
    const auto [fold, context, size] = *static_cast<users_fold*>(self);
    herald::detail::aligned_memory aligned;
    if (reinterpret_cast<std::uintptr_t>(values) % alignment_for(size) != 0) {
      aligned = {entries.count * size, alignment_for(size)};
      values = herald::detail::shift_bytes({values, entries.count * size}, aligned.data()).data();
    }
    for (size_t i = 0; i < entries.count; ++i) {
      fold(context, entries.array + (entries.indices != nullptr ? entries.indices[i] : i) * size,
           values + i * size);
    }
  }
};

/// The arguments of an exchange, blocking or not.
struct halo_arguments {
  halo_direction direction;
  const void* input;
  void* output;
  size_t element_size;
  size_t width = 1;
  herald::detail::halo_fold fold = nullptr;
  users_fold* users = nullptr;
  arguments checked{};
};

halo_arguments update_of(const void* owned, void* ghosts, size_t entry_size) {
  return {halo_direction::update, owned, ghosts, entry_size};
}

halo_arguments accumulation_of(const void* ghosts, void* owned, int type, size_t width, int op) {
  const auto [element_size, fold] = arithmetic_for(type, op);
  halo_arguments given{halo_direction::accumulate, ghosts, owned, element_size, width, fold};
  given.checked.check(fold != nullptr, "there is no such type, or it has no such operation");
  return given;
}

halo_arguments accumulation_of(const void* ghosts, void* owned, users_fold& users) {
  const auto fold = users.fold != nullptr ? users_fold::fold_entries : nullptr;
  return {halo_direction::accumulate, ghosts, owned, users.entry_size, 1, fold, &users};
}

/// Blocking if `request` is null.
herald_status exchange_entries(herald_halo* handle, const halo_arguments& given,
                               herald_halo_request** request = nullptr) {
  if (request != nullptr) *request = nullptr;
  return collective_call("halo", [&] {
    const herald_halo& halo = required(handle, "the halo");
    const bool updates = given.direction == halo_direction::update;
    arguments checked = given.checked;
    size_t entry_size = 0;
    checked.check(!__builtin_mul_overflow(given.element_size, given.width, &entry_size),
                  "width is too large");
    const herald::detail::raw_halo_field field{
        checked.bytes(given.input, updates ? halo.owned_count : halo.ghost_count, entry_size,
                      "the input is null"),
        checked.bytes(given.output, updates ? halo.ghost_count : halo.owned_count, entry_size,
                      "the result is null"),
        given.element_size, given.width, given.fold};
    const auto operation = given.users != nullptr ? herald::detail::halo_operation_of(*given.users)
                                                  : herald::detail::halo_operation{};
    const herald::detail::halo_call input{given.direction, {&field, 1}, operation, checked.fault()};
    if (request == nullptr) return halo.raw.run(input);
    *request = new herald_halo_request{halo.raw.start(input)};
  });
}

herald_status start_exchange(herald_halo* halo, halo_arguments&& given, herald_halo_request** request) {
  given.checked.check(request != nullptr, "the request is null");
  return exchange_entries(halo, given, request);
}

}  // namespace

herald_status herald_halo_create(herald_notifier* notifier, size_t owned_count, const int* owners,
                                 const int64_t* indices, size_t ghost_count, herald_halo** halo) {
  return create_halo(notifier, halo, [&](const herald::notifier& n, arguments& given) {
    const std::span<const int> ranks = given.array(owners, ghost_count, "owners is null");
    const std::span<const int64_t> entries = given.array(indices, ghost_count, "indices is null");
    return raw_halo{n, static_cast<int64_t>(owned_count), std::vector<int64_t>(ranks.begin(), ranks.end()),
                    entries, given.fault()};
  });
}

herald_status herald_halo_from_ids(herald_notifier* notifier, const uint64_t* owned_ids, size_t owned_count,
                                   const uint64_t* ghost_ids, size_t ghost_count, herald_halo** halo) {
  return create_halo(notifier, halo, [&](const herald::notifier& n, arguments& given) {
    const auto owned =
        given.array(reinterpret_cast<const int64_t*>(owned_ids), owned_count, "owned_ids is null");
    const auto ghosts =
        given.array(reinterpret_cast<const int64_t*>(ghost_ids), ghost_count, "ghost_ids is null");
    return raw_halo::from_ids(n, owned, ghosts, given.fault());
  });
}

void herald_halo_destroy(herald_halo** halo) { destroy(halo); }

[[gnu::flatten]] herald_status herald_halo_update(herald_halo* halo, const void* owned, void* ghosts,
                                                  size_t entry_size) {
  return exchange_entries(halo, update_of(owned, ghosts, entry_size));
}

[[gnu::flatten]] herald_status herald_halo_accumulate(herald_halo* halo, const void* ghosts, void* owned,
                                                      herald_type type, size_t width, herald_op op) {
  return exchange_entries(halo, accumulation_of(ghosts, owned, type, width, op));
}

herald_status herald_halo_accumulate_with(herald_halo* halo, const void* ghosts, void* owned,
                                          size_t entry_size, herald_fold fold, void* context) {
  users_fold users{fold, context, entry_size};
  return exchange_entries(halo, accumulation_of(ghosts, owned, users));
}

herald_status herald_halo_start_update(herald_halo* halo, const void* owned, void* ghosts, size_t entry_size,
                                       herald_halo_request** request) {
  return start_exchange(halo, update_of(owned, ghosts, entry_size), request);
}

herald_status herald_halo_start_accumulate(herald_halo* halo, const void* ghosts, void* owned,
                                           herald_type type, size_t width, herald_op op,
                                           herald_halo_request** request) {
  return start_exchange(halo, accumulation_of(ghosts, owned, type, width, op), request);
}

herald_status herald_halo_start_accumulate_with(herald_halo* halo, const void* ghosts, void* owned,
                                                size_t entry_size, herald_fold fold, void* context,
                                                herald_halo_request** request) {
  users_fold users{fold, context, entry_size};
  return start_exchange(halo, accumulation_of(ghosts, owned, users), request);
}

herald_status herald_halo_test(herald_halo_request* request, int* done) {
  return collective_call("halo", [&] {
    int& answer = required(done, "done");
    answer = required(request, "the request").pending.test();
  });
}

herald_status herald_halo_wait(herald_halo_request** request) {
  return collective_call("halo", [&] {
    if (request == nullptr || *request == nullptr) throw_null("the request");
    const std::unique_ptr<herald_halo_request> finished{std::exchange(*request, nullptr)};
    finished->pending.wait();
  });
}

herald_status herald_halo_refuse(herald_halo* halo, int is_update, const char* cause,
                                 herald_halo_request** request) {
  halo_arguments given{is_update != 0 ? halo_direction::update : halo_direction::accumulate, nullptr, nullptr,
                       1};
  given.checked.check(false, cause_or_default(cause));
  return exchange_entries(halo, given, request);
}

herald_halo_info herald_halo_describe(const herald_halo* halo) {
  if (halo == nullptr) return {};
  const raw_halo& h = halo->raw;
  return {h.owned_count(),      h.ghost_count(),    h.receivers().size(),
          h.receivers().data(), h.senders().size(), h.senders().data()};
}
