#include <herald/c/directory.h>

#include "bindings/c/arguments.hpp"

#include <vector>

using namespace herald::bindings;

struct herald_directory {
  herald::notifier notifier;
  herald::detail::raw_directory entries;
  size_t value_size;
};

namespace {

/// Checks the arguments, and calls `body(entries, ids, values)`.
template <class Void, class Body>
herald_status with_entries(herald_directory* handle, const uint64_t* ids, size_t count, Void* values,
                           size_t values_count, Body body) {
  return collective_call("directory", [&] {
    herald_directory& directory = required(handle, "the directory");
    arguments given;
    const std::span<const uint64_t> listed = given.array(ids, count, "ids is null");
    const auto bytes = given.bytes(values, values_count, directory.value_size, "values is null");
    given.refuse_if_bad(directory.notifier, "directory");
    body(directory.entries, listed, bytes);
  });
}

herald_status store(herald_directory* directory, const uint64_t* ids, size_t count, const void* values,
                    bool replace) {
  return with_entries(directory, ids, count, values, count,
                      [=](auto& entries, auto listed, auto bytes) { entries.store(listed, bytes, replace); });
}

}  // namespace

herald_status herald_directory_create(herald_notifier* notifier, const void* missing, size_t value_size,
                                      herald_directory** directory) {
  if (directory != nullptr) *directory = nullptr;
  return collective_call("directory", [&] {
    const herald::notifier& n = notifier_of(notifier);
    arguments given;
    given.check(value_size != 0, "value_size is 0");
    given.check(value_size <= PTRDIFF_MAX, "value_size is too large");
    given.check(directory != nullptr, "the place for the directory is null");
    given.refuse_if_bad(n, "directory");

    std::vector<std::byte> value(value_size);
    if (missing != nullptr) herald::detail::copy_bytes(value.data(), missing, value_size);
    *directory = new herald_directory{n, directory_with(n, std::move(value)), value_size};
  });
}

void herald_directory_destroy(herald_directory** directory) { destroy(directory); }

herald_status herald_directory_insert(herald_directory* directory, const uint64_t* ids, size_t count,
                                      const void* values) {
  return store(directory, ids, count, values, false);
}

herald_status herald_directory_update(herald_directory* directory, const uint64_t* ids, size_t count,
                                      const void* values) {
  return store(directory, ids, count, values, true);
}

herald_status herald_directory_erase(herald_directory* directory, const uint64_t* ids, size_t count) {
  constexpr const void* no_values = nullptr;
  return with_entries(directory, ids, count, no_values, 0,
                      [](auto& entries, auto listed, auto) { entries.erase(listed); });
}

herald_status herald_directory_find(herald_directory* directory, const uint64_t* ids, size_t count,
                                    void* values) {
  return with_entries(directory, ids, count, values, count, find_into);
}

herald_status herald_directory_refuse(herald_directory* directory, const char* cause) {
  return collective_call("directory", [&] {
    refuse(required(directory, "the directory").notifier, "directory", cause_or_default(cause));
  });
}

size_t herald_directory_local_size(const herald_directory* directory) {
  return directory != nullptr ? directory->entries.local_size() : 0;
}
