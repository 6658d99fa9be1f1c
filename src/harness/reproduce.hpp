#pragma once

#include <herald/harness/run.hpp>

#include "harness/text.hpp"

#include <fmt/core.h>

#include <string>

namespace herald::harness {

/// The command that checks `selection` for so many rounds, with the plan's seed and delays.
inline std::string check_command(const plan& chosen, int ranks, const std::string& selection,
                                 std::uint64_t rounds) {
  return fmt::format("mpirun -n {} {} check {} --seed {} --rounds {} --delay {}", ranks,
                     shell_word(chosen.program), selection, chosen.seed, rounds, chosen.delay_us);
}

}  // namespace herald::harness
