#pragma once

#include <doctest/doctest.h>
#include <mpi.h>
#include <unistd.h>
#include <zlib.h>

#include <cstdio>
#include <cstdlib>
#include <string>

#include "support/world.hpp"

namespace test {

/// A file in a new folder, written by rank 0; compressed if its name ends in .gz. Collective.
class scratch_file {
 public:
  scratch_file(const std::string& name, const std::string& text) {
    if (rank() == 0) REQUIRE(mkdtemp(folder_.data()) != nullptr);
    MPI_Bcast(folder_.data(), static_cast<int>(folder_.size()), MPI_CHAR, 0, MPI_COMM_WORLD);
    path_ = folder_ + "/" + name;
    if (rank() != 0) return;
    gzFile file = gzopen(path_.c_str(), name.ends_with(".gz") ? "w1" : "wT");
    gzwrite(file, text.data(), static_cast<unsigned>(text.size()));
    REQUIRE(gzclose(file) == Z_OK);
  }
  scratch_file(const scratch_file&) = delete;
  scratch_file& operator=(const scratch_file&) = delete;
  ~scratch_file() {
    if (rank() != 0) return;
    std::remove(path_.c_str());
    rmdir(folder_.c_str());
  }

  const std::string& path() const { return path_; }

 private:
  std::string folder_ = "/tmp/herald-test-XXXXXX";
  std::string path_;
};

}  // namespace test
