#pragma once

#include <span>
#include <string>
#include <string_view>

namespace herald::bench {

/// Throws `herald::error` if `replace_file` would clearly fail, or would replace one of the files `in_use`.
void require_writable(const std::string& path, std::span<const std::string> in_use = {});

/// Puts the whole text in place, or throws `herald::error` and leaves the earlier file as it was.
void replace_file(const std::string& path, std::string_view text);

/// Copies an existing file to the first free name of PATH.1, PATH.2, ..., and returns that name or nothing.
std::string keep_copy(const std::string& path);

}  // namespace herald::bench
