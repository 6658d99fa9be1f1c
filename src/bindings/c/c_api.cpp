#include <herald/herald.h>
#include <herald/notifier.hpp>

#include <algorithm>
#include <array>
#include <cstdio>
#include <limits>
#include <memory>
#include <new>
#include <string>
#include <utility>
#include <vector>

using herald::detail::call;
using herald::detail::call_kind;
using herald::detail::raw_pending;

struct herald_notifier {
  herald::notifier notifier;
  std::string description;
};

struct herald_rank_list {
  std::vector<int>& ranks;
  bool incomplete = false;
};

struct herald_inbox_memory {
  std::vector<int> senders;
  herald::detail::raw_inbox messages;
};

namespace {

// Not a string, so that reporting a lack of memory needs none.
thread_local std::array<char, 1024> last_message;

herald_status failure(herald_status status, const char* message) {
  std::snprintf(last_message.data(), last_message.size(), "%s", message);
  return status;
}

template <class Body>
herald_status guarded(Body body) noexcept {
  try {
    body();
    return HERALD_OK;
  } catch (const herald::error& cause) {
    return failure(HERALD_BAD_INPUT, cause.what());
  } catch (const std::bad_alloc&) {
    return failure(HERALD_NO_MEMORY, "herald: out of memory");
  } catch (const std::exception& cause) {
    return failure(HERALD_FAILED, cause.what());
  } catch (...) {
    return failure(HERALD_FAILED, "herald: unknown exception");
  }
}

/// For arguments without which this rank cannot even tell the others.
template <class T>
T& required(T* pointer, const char* complaint) {
  if (pointer == nullptr) throw herald::error{std::string{"herald: "} + complaint};
  return *pointer;
}

herald::notifier& notifier_of(herald_notifier* handle) {
  return required(handle, "the notifier is null").notifier;
}

/// C's arguments as a call. What only C can get wrong becomes its fault; the pipeline checks the rest.
call call_of(call_kind kind, const int* receivers, size_t count, const void* values = nullptr,
             size_t element_size = 1, const size_t* offsets = nullptr) {
  const auto faulty = [kind](const char* cause) { return call{.kind = kind, .fault = cause}; };
  if (receivers == nullptr && count > 0) return faulty("receivers is null");
  if (count > std::numeric_limits<std::ptrdiff_t>::max() / sizeof(size_t))
    return faulty("count is too large");
  if (kind == call_kind::notify) return {.receivers = {receivers, count}};

  const bool fixed = kind == call_kind::payload;
  if (element_size == 0) return faulty("element_size is 0");
  if (!fixed && offsets == nullptr && count > 0) return faulty("offsets is null");
  const size_t elements = offsets == nullptr ? count : offsets[count];
  std::ptrdiff_t bytes = 0;
  if (__builtin_mul_overflow(elements, element_size, &bytes)) return faulty("the values' size overflows");
  if (values == nullptr && bytes > 0) return faulty("values is null");

  // A type's alignment divides its size.
  constexpr size_t widest_vector = 64;
  return {.kind = kind,
          .receivers = {receivers, count},
          .values = {static_cast<const std::byte*>(values), static_cast<size_t>(bytes)},
          .element_size = element_size,
          .alignment = std::min(element_size & -element_size, widest_vector),
          .width = fixed ? 1U : 0U,
          .offsets = {offsets, offsets == nullptr ? 0 : count + 1}};
}

void show(herald_inbox& inbox, call_kind kind) {
  auto& [senders, messages] = *inbox.memory;
  if (kind == call_kind::notify) {
    inbox = {senders.size(), senders.data(), nullptr, nullptr, inbox.memory};
  } else {
    inbox = {messages.size(), messages.senders().data(), messages.offsets().data(), messages.values().data(),
             inbox.memory};
  }
}

herald_inbox_memory& memory_of(herald_inbox& inbox) {
  if (inbox.memory == nullptr) inbox.memory = new herald_inbox_memory;
  return *inbox.memory;
}

herald::detail::result result_in(herald_inbox_memory& memory, call_kind kind) {
  if (kind == call_kind::notify) return {.senders = &memory.senders};
  return {.messages = &memory.messages};
}

herald_status run(herald_notifier* notifier, const call& input, herald_inbox* inbox) {
  return guarded([&] {
    herald::notifier& n = notifier_of(notifier);
    if (inbox == nullptr) {
      herald_inbox_memory unused;
      return herald::detail::run(n, {.fault = "the inbox is null"}, {.senders = &unused.senders});
    }
    herald::detail::run(n, input, result_in(memory_of(*inbox), input.kind));
    show(*inbox, input.kind);
  });
}

// A request is the call in flight itself, which spares an allocation.
herald_request* as_request(raw_pending pending) {
  return reinterpret_cast<herald_request*>(pending.release());
}

raw_pending take(herald_request*& request) {
  return raw_pending{reinterpret_cast<herald::detail::operation*>(std::exchange(request, nullptr))};
}

struct give_back {
  void operator()(raw_pending* lent) const { lent->release(); }
};

void require_request(const herald_request* request) {
  if (request == nullptr) throw herald::error{"herald: the request is null"};
}

herald_status start(herald_notifier* notifier, const call& input, herald_request** request) {
  if (request != nullptr) *request = nullptr;
  return guarded([&] {
    herald::notifier& n = notifier_of(notifier);
    if (request == nullptr) {
      std::vector<int> unused;
      return herald::detail::run(n, {.fault = "the request is null"}, {.senders = &unused});
    }
    *request = as_request(herald::detail::start(n, input, false));
  });
}

/// The other ranks may be making their notifier by now, so a bad name has to fail that too.
herald::algorithm parse_together(MPI_Comm comm, const char* text) {
  try {
    return herald::parse_algorithm(text);
  } catch (const herald::error&) {
    guarded([&] { return herald::notifier{comm, {.name = text}}; });
    throw;
  }
}

template <class Make>
herald_status create(herald_notifier** notifier, Make make) {
  return guarded([&] {
    required(notifier, "the place for the notifier is null") = nullptr;
    *notifier = new herald_notifier{make()};
  });
}

}  // namespace

const char* herald_error_message(void) { return last_message.data(); }

herald_status herald_create(MPI_Comm comm, const char* algorithm, herald_notifier** notifier) {
  return create(notifier, [=] {
    return herald::notifier{comm, parse_together(comm, algorithm != nullptr ? algorithm : "auto")};
  });
}

herald_status herald_default_notifier(MPI_Comm comm, herald_notifier** notifier) {
  return create(notifier, [=] { return herald::default_notifier(comm); });
}

const char* herald_algorithm_name(size_t index) {
  const char* name = nullptr;
  guarded([&] {
    static const std::vector<std::string> names = herald::algorithm_names();
    if (index < names.size()) name = names[index].c_str();
  });
  return name;
}

herald_status herald_create_superset(MPI_Comm comm, herald_superset_callback callback, void* context,
                                     int trusted, herald_notifier** notifier) {
  const auto adapter = [=](std::span<const int> receivers, std::vector<int>& extra_receivers,
                           std::vector<int>& senders) {
    herald_rank_list extra{extra_receivers};
    herald_rank_list possible{senders};
    const int status = callback(context, receivers.data(), receivers.size(), &extra, &possible);
    if (status != 0) throw herald::error{"it returned " + std::to_string(status)};
    if (extra.incomplete || possible.incomplete) throw std::bad_alloc{};
  };
  return create(notifier, [&] {
    const herald::superset_callback claims = callback != nullptr ? adapter : herald::superset_callback{};
    return herald::notifier{comm, herald::algo::superset{claims, trusted != 0}};
  });
}

herald_status herald_rank_list_add(herald_rank_list* list, int rank) {
  const herald_status status =
      guarded([&] { required(list, "the rank list is null").ranks.push_back(rank); });
  if (status != HERALD_OK && list != nullptr) list->incomplete = true;
  return status;
}

void herald_destroy(herald_notifier** notifier) {
  if (notifier != nullptr) delete std::exchange(*notifier, nullptr);
}

const char* herald_description(herald_notifier* notifier) {
  const herald_status status = guarded([&] { notifier->description = notifier_of(notifier).description(); });
  return status == HERALD_OK ? notifier->description.c_str() : "";
}

void herald_inbox_free(herald_inbox* inbox) {
  if (inbox != nullptr) delete std::exchange(*inbox, {}).memory;
}

herald_status herald_notify(herald_notifier* notifier, const int* receivers, size_t count,
                            herald_inbox* inbox) {
  return run(notifier, call_of(call_kind::notify, receivers, count), inbox);
}

herald_status herald_notify_payload(herald_notifier* notifier, const int* receivers, size_t count,
                                    const void* values, size_t element_size, herald_inbox* inbox) {
  return run(notifier, call_of(call_kind::payload, receivers, count, values, element_size), inbox);
}

herald_status herald_notify_payloadv(herald_notifier* notifier, const int* receivers, size_t count,
                                     const void* values, size_t element_size, const size_t* offsets,
                                     herald_inbox* inbox) {
  return run(notifier, call_of(call_kind::payloadv, receivers, count, values, element_size, offsets), inbox);
}

herald_status herald_start_notify(herald_notifier* notifier, const int* receivers, size_t count,
                                  herald_request** request) {
  return start(notifier, call_of(call_kind::notify, receivers, count), request);
}

herald_status herald_start_payload(herald_notifier* notifier, const int* receivers, size_t count,
                                   const void* values, size_t element_size, herald_request** request) {
  return start(notifier, call_of(call_kind::payload, receivers, count, values, element_size), request);
}

herald_status herald_start_payloadv(herald_notifier* notifier, const int* receivers, size_t count,
                                    const void* values, size_t element_size, const size_t* offsets,
                                    herald_request** request) {
  return start(notifier, call_of(call_kind::payloadv, receivers, count, values, element_size, offsets),
               request);
}

herald_status herald_test(herald_request* request, int* done) {
  return guarded([&] {
    require_request(request);
    int& answer = required(done, "done is null");
    raw_pending pending = take(request);
    const std::unique_ptr<raw_pending, give_back> lent{&pending};
    answer = pending.test();
  });
}

herald_status herald_wait(herald_request** request, herald_inbox* inbox) {
  return guarded([&] {
    require_request(request != nullptr ? *request : nullptr);
    herald_inbox_memory& memory = memory_of(required(inbox, "the inbox is null"));
    raw_pending pending = take(*request);
    const call_kind kind = pending.kind();
    pending.wait(result_in(memory, kind));
    show(*inbox, kind);
  });
}

void herald_request_free(herald_request** request) {
  if (request != nullptr) static_cast<void>(take(*request));
}
