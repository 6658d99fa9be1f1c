#pragma once

#include <functional>
#include <string>

namespace herald::bench {

/// What the command line asks for. `run` returns the exit status, or throws `herald::error` on every rank.
struct command {
  std::function<int()> run;
  bool needs_mpi = true;
};

/// Never fails: help and usage errors are commands too.
command parse_command_line(int argc, char** argv);

}  // namespace herald::bench
