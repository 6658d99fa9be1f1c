// Any bytes, read as each format, give a matrix whose entries lie inside it, or a herald::error.

#include <unistd.h>
#include <herald/error.hpp>

#include <cstdlib>
#include <fstream>
#include <string_view>

#include "files/entries.hpp"
#include "files/halo.hpp"

namespace {

// test/fuzz/run starts the fuzzer in a scratch folder.
std::string written(const std::string& name, std::string_view text) {
  unlink(name.c_str());  // Some file systems flush a file that is overwritten.
  std::ofstream{name, std::ios::binary} << text;
  return name;
}

template <class Read>
void unless_refused(const std::string& path, Read read) {
  try {
    read(path);
  } catch (const herald::error& cause) {
    if (!std::string_view{cause.what()}.starts_with(path + ":")) std::abort();
  }
}

void read_matrix(const std::string& path) {
  const herald::files::row_block block = herald::files::read_entries(MPI_COMM_SELF, path);
  for (const auto [row, column] : block.entries) {
    if (row >= block.rows || column >= block.columns) std::abort();
  }
}

void read_partition(const std::string& path) {
  static const std::string matrix = written("three-rows.txt", "0 2\n");
  if (!herald::files::read_halo(MPI_COMM_SELF, matrix, path).receivers.empty()) std::abort();
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) { return MPI_Init(argc, argv); }

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view text{reinterpret_cast<const char*>(data), size};
  unless_refused(written("input.graph", text), read_matrix);
  unless_refused(written("input.txt", text), read_matrix);  // Matrix Market, if it has the banner.
  unless_refused("input.txt", read_partition);
  return 0;
}
