#pragma once

#include <herald/herald.h>
#include <herald/error.hpp>

namespace herald::bench::layers {

/// A notifier and an inbox of the C API.
class c_caller {
 public:
  explicit c_caller(MPI_Comm comm) {
    if (herald_create(comm, nullptr, &handle) != HERALD_OK) throw error{herald_error_message()};
  }
  c_caller(const c_caller&) = delete;
  c_caller& operator=(const c_caller&) = delete;
  ~c_caller() {
    herald_inbox_free(&in);
    herald_destroy(&handle);
  }

  herald_notifier* handle = nullptr;
  herald_inbox in = HERALD_INBOX_INIT;
};

}  // namespace herald::bench::layers
