#pragma once

// The options of `herald check`, `herald compare` and `herald tune`.

#include <herald/harness/run.hpp>

#include "exchange/settings.hpp"
#include "harness/text.hpp"
#include "options/common.hpp"

namespace herald::bench {

inline CLI::Validator size_or_default() {
  return {[](std::string& text) -> std::string {
            if (text == "default") return {};
            const std::string fault = size_in_bytes()(text);
            return fault.empty() ? CLI::Range(std::size_t{0}, harness::largest_size)(text) : fault;
          },
          ""};
}

inline void add_timing_options(CLI::App& sub, harness::timing_plan& timing) {
  timing = *harness::compare_plan().timing;
  CLI::App& group = *sub.add_option_group("Timing");
  group.add_option("--late", timing.late_us, "Microseconds by which the last rank is late for each call")
      ->check(CLI::Range(0, 1'000'000));
  group
      .add_option("--repetitions", timing.repetitions,
                  "Timed batches; unless it is given, noisy cases get more")
      ->check(CLI::Range(1, 1'000'000))
      ->each([&timing](const std::string&) { timing.most_repetitions = 0; });
  group.add_option("--batch", timing.calls, "Calls in each batch; 0 makes a batch last a few milliseconds")
      ->check(CLI::Range(0, 1'000'000'000));
}

inline void add_edge_list_options(CLI::App& sub, files::list_options& stated, CLI::Option* files) {
  CLI::App& group = *sub.add_option_group("Edge lists without a header");
  CLI::Option* undirected = group.add_flag_callback(
      "--undirected", [&stated] { stated.undirected = true; }, "Each edge stands for both directions");
  group
      .add_flag_callback(
          "--directed", [&stated] { stated.undirected = false; }, "It does not (the default)")
      ->excludes(undirected->needs(files))
      ->needs(files);
  group
      .add_option_function<int>(
          "--first-id", [&stated](int id) { stated.first_id = id; }, "Where ids start; by default at 0")
      ->check(CLI::IsMember({0, 1}))
      ->needs(files);
  group
      .add_option_function<std::string>(
          "--first-line",
          [&stated](const std::string& kind) { stated.begins_with_counts = kind == "counts"; },
          "Whether the first line of numbers counts the vertices and edges")
      ->check(CLI::IsMember({"counts", "edge"}))
      ->needs(files);
}

inline void add_case_options(CLI::App& sub, exchange_settings& settings) {
  CLI::Option* files =
      sub.add_option("FILE", settings.files, "Matrices or graphs, whose halo set-up is the pattern")
          ->default_str("");
  sub.add_option("--partition", settings.partition, "The owner of each row, one on a line")
      ->type_name("FILE")
      ->needs(files);
  add_edge_list_options(sub, settings.edge_lists, files);
  CLI::App& group = *sub.add_option_group("Cases");
  add_list(group, "--pattern,--patterns", settings.patterns, harness::joined(harness::pattern_names()));
  add_list(group, "--call,--calls", settings.calls, "notify, payload, payloadv");
  add_list(group, "--size,--sizes", settings.sizes,
           "Of a message, from 1 to 64MiB; files and classic have their own")
      ->delimiter(',')
      ->transform(size_in_bytes())
      ->check(CLI::Range(std::size_t{1}, harness::largest_size).description(""));
  group
      .add_option("--replay", settings.replay,
                  "What HERALD_RECORD wrote, or a failing case that herald saved")
      ->type_name("PATH");
  group.add_option("--seed", settings.seed, "Of patterns, contents and delays");
  group.add_option("--rounds", settings.rounds, "Checked calls in each case")
      ->check(CLI::Range(1LL, 1LL << 60).description(""));
}

inline void add_contender_options(CLI::App& sub, exchange_settings& settings) {
  CLI::App& group = *sub.add_option_group("Contenders");
  add_list(group, "--algorithm,--algorithms", settings.algorithms,
           harness::joined(algorithm_names()) + ", superset-trusted or none; by default all");
  group.add_option("--widths", settings.widths, "Of nary's tree, each at least 2")
      ->type_name("TOP,INTERIOR,BOTTOM");
  group
      .add_option("--inline", settings.inline_bytes,
                  "The most bytes that travel with the discovery, or 'default'")
      ->type_name("SIZE")
      ->transform(size_or_default());
  group.add_option("--form", settings.form,
                   "reusing, returning, one-shot, start-wait or, in check, two-in-flight");
  group.add_flag("--first-call", settings.first_call, "Make each call the first on a new communicator");
  group.add_flag("--peers", settings.all_peers, "Add plain MPI, and PETSc and libsc if they are built in");
  add_list(group, "--peer", settings.peers, "Add only these peers, such as mpi-nbx");
}

inline exchange_settings& add_exchange_options(CLI::App& sub, command& chosen, const char* program,
                                               const harness::plan& defaults) {
  auto& settings = settings_of<exchange_settings>(sub, chosen);
  settings.program = program;
  settings.timing = defaults.timing;
  settings.rounds = defaults.rounds;
  settings.delay_us = defaults.delay_us;
  add_case_options(sub, settings);
  add_contender_options(sub, settings);
  sub.add_option("--save", settings.save_directory, "Where shrunk failing cases go")
      ->type_name("DIRECTORY")
      ->check(CLI::ExistingDirectory.description(""));
  add_output_options(sub, settings.output);
  return settings;
}

inline void add_check(CLI::App& app, command& chosen, const char* program) {
  CLI::App& sub = *app.add_subcommand("check", "Compare every algorithm with a serial oracle");
  exchange_settings& settings = add_exchange_options(sub, chosen, program, harness::check_plan());
  CLI::App& group = *sub.add_option_group("Races");
  group.add_option("--delay", settings.delay_us, "Make ranks late by up to so many microseconds")
      ->check(CLI::Range(0, 1'000'000));
  group.add_option("--duration", settings.soak_seconds, "Play further rounds for so many seconds")
      ->check(CLI::NonNegativeNumber.description(""));
  sub.footer(R"(The pattern 'interleaved' mixes algorithms and communicators.

Examples:
  mpirun -n 7 herald check --junit herald.xml
  mpirun -n 16 herald check --algorithm auto,nbx --duration 600 --seed 7
  mpirun -n 12 herald check --pattern classic --widths 3,2,4)");
}

inline void add_compare(CLI::App& app, command& chosen, const char* program) {
  CLI::App& sub = *app.add_subcommand("compare", "Check the algorithms, then time them");
  exchange_settings& settings = add_exchange_options(sub, chosen, program, harness::compare_plan());
  add_timing_options(sub, *settings.timing);
  sub.add_flag("--busy-thread", settings.busy_thread, "Run a thread that only computes beside each rank");
  sub.add_flag("--tables", settings.tables, "Print each case's full table before the summary");
  add_baseline_options(sub, settings.output);
  sub.footer(R"(Examples:
  mpirun -n 8 herald compare --peers
  mpirun -n 8 herald compare --peers matrix.mtx --json result.json
  mpirun -n 8 herald compare --peers --replay run.rec
  mpirun -n 32 herald compare --pattern random:26,dense --call payloadv --size 100,64KiB
  mpirun -n 8 herald compare --algorithm auto --baseline result.json --margin 20)");
}

inline void add_tune(CLI::App& app, command& chosen) {
  CLI::App& sub = *app.add_subcommand("tune", "Measure this machine, and write a tuning file for auto");
  auto& settings = settings_of<tune_settings>(sub, chosen);
  sub.add_option("FILE,-o,--output", settings.file, "The tuning file to write");
  sub.add_option("--seed", settings.seed, "Of the patterns");
  sub.add_option("--replay", settings.replay, "Tune for what HERALD_RECORD wrote")->type_name("PATH");
  sub.add_flag("--tables", settings.tables, "Print the times of all candidates");
  add_timing_options(sub, settings.timing);
  add_output_options(sub, settings.output);
  sub.footer(R"(Examples:
  mpirun -n 64 herald tune machine.txt
  mpirun -n 64 herald tune machine.txt --replay run.rec
  HERALD_TUNING=machine.txt mpirun -n 64 ./application)");
}

}  // namespace herald::bench
