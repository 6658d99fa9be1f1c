#pragma once

#include <mpi.h>

#include <functional>
#include <string>
#include <string_view>

namespace herald::bench {

/// Throws `herald::error` if `replace_file` would clearly fail.
void require_writable(const std::string& path);

/// Puts the whole text in place, or throws `herald::error` and leaves the earlier file as it was.
void replace_file(const std::string& path, std::string_view text);

/// Copies an existing file to the first free name of PATH.1, PATH.2, ..., and returns that name or nothing.
std::string keep_copy(const std::string& path);

/// Collective. Runs `work` on rank 0, and throws its error on every rank.
void on_root(MPI_Comm comm, const std::function<void()>& work);

}  // namespace herald::bench
