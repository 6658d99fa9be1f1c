#pragma once

// The options of `herald collectives`.

#include "collectives/settings.hpp"
#include "options/common.hpp"

namespace herald::bench {

inline void add_collectives(CLI::App& app, command& chosen) {
  CLI::App& sub = *app.add_subcommand("collectives", "Verify and time the collectives beside MPI's own");
  sub.footer(
      "Examples:\n"
      "  mpirun -n 8 herald collectives allreduce broadcast --sizes 8,1KiB,1MiB\n"
      "  mpirun -n 8 herald collectives reduce scan-array --types all --operation max --cold 64MiB\n"
      "  mpirun -n 7 herald collectives collectives --algorithms all --max-size 4KiB --verify-only");
  auto& settings = settings_of<collectives_settings>(sub, chosen);
  // MPI's own calls take an int as the count.
  const CLI::Range size_limits{std::size_t{1}, std::size_t{1} << 30};
  sub.add_option("benchmarks", settings.benchmarks, "Benchmarks by name, or collectives, floor or all");
  add_list(sub, "--algorithm,--algorithms", settings.algorithms,
           "What herald runs on, or all; by default auto");
  add_list(sub, "--type,--types", settings.types,
           "Element types of the reductions, or all; by default double")
      ->delimiter(',');
  sub.add_option("--operation", settings.operation,
                 "sum, product, min, max, and, or, xor, logical-and or logical-or");
  CLI::Option* list = add_list(sub, "--size,--sizes", settings.sizes, "Bytes in a block or vector");
  list->delimiter(',')->transform(size_in_bytes())->check(size_limits);
  for (CLI::Option* bound : {sub.add_option("--min-size", settings.min_size, "The start of a range of sizes"),
                             sub.add_option("--max-size", settings.max_size, "The end of that range")}) {
    bound->transform(size_in_bytes())->check(size_limits)->excludes(list);
  }
  sub.add_option("--size-factor", settings.size_factor, "From one size of the range to the next")
      ->check(CLI::Range(2, 1024))
      ->excludes(list);
  sub.add_option("--iterations,--batch", settings.iterations, "Calls in a repetition (default: as fill 2 ms)")
      ->check(CLI::PositiveNumber);
  sub.add_option("--repetitions", settings.repetitions, "Timed batches (default: 9, or 5 for large sizes)")
      ->check(CLI::PositiveNumber);
  sub.add_option("--warmup", settings.warmup, "Untimed calls first (default: fewer for large sizes)")
      ->check(CLI::NonNegativeNumber);
  sub.add_option("--cold", settings.cold_bytes, "Rotate through this many bytes of buffers, for cold caches")
      ->transform(size_in_bytes())
      ->check(CLI::Range(std::size_t{0}, std::size_t{1} << 32));
  sub.add_option("--barrier", settings.barrier,
                 "An untimed barrier before each call, or a timed one after it")
      ->check(CLI::IsMember({"none", "before", "after"}));
  sub.add_option("--memory", settings.memory_bytes, "Skip cases whose buffers take more on one rank")
      ->transform(size_in_bytes())
      ->check(size_limits);
  CLI::Option* untimed = sub.add_flag("--verify-only", settings.verify_only, "Time nothing");
  add_output_options(sub, settings.output);
  add_baseline_options(sub, settings.output)->excludes(untimed);
}

}  // namespace herald::bench
