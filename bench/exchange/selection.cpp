#include "exchange/selection.hpp"

#include <herald/harness/candidates.hpp>

#include "files/halo.hpp"
#include "harness/text.hpp"
#include "peers/peers.hpp"
#include "word_list.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace herald::bench {
namespace {

using harness::api;
using harness::shell_word;

constexpr std::string_view interleaved = "interleaved";

bool has_default_patterns(const exchange_settings& settings) {
  return settings.patterns.empty() && settings.files.empty() && settings.replay.empty();
}

std::string file_arguments(const std::string& path, const exchange_settings& settings) {
  const auto& [undirected, first_id, begins_with_counts] = settings.edge_lists;
  std::string arguments = shell_word(path);
  if (!settings.partition.empty()) arguments += " --partition " + shell_word(settings.partition);
  if (undirected) arguments += *undirected ? " --undirected" : " --directed";
  if (first_id) arguments += fmt::format(" --first-id {}", *first_id);
  if (begins_with_counts) arguments += *begins_with_counts ? " --first-line counts" : " --first-line edge";
  return arguments;
}

// The halo set-up: each owner is told how many of its columns are needed (payload), or which (payloadv).
harness::pattern file_pattern(MPI_Comm comm, const std::string& path, const exchange_settings& settings) {
  files::halo read = files::read_halo(comm, path, settings.partition, settings.edge_lists);
  harness::pattern made{.name = path.substr(path.rfind('/') + 1),
                        .arguments = file_arguments(path, settings),
                        .own_calls = {{api::notify}, {api::payload, sizeof(std::uint64_t)}, {api::payloadv}},
                        .item_bytes = sizeof(std::uint64_t),
                        .read_as = read.read_as};
  made.sends = [halo = std::move(read)](const harness::occasion& at) {
    harness::messages sent;
    for (std::size_t i = 0; i < halo.receivers.size(); ++i) {
      const std::uint64_t count = halo.offsets[i + 1] - halo.offsets[i];
      std::span<const std::uint64_t> contents;
      if (at.asked.kind == api::payload) contents = {&count, 1};
      if (at.asked.kind == api::payloadv) contents = std::span{halo.columns}.subspan(halo.offsets[i], count);
      sent.add(halo.receivers[i], std::as_bytes(contents));
    }
    return sent;
  };
  return made;
}

std::vector<harness::pattern> named_patterns(MPI_Comm comm, const exchange_settings& settings) {
  std::vector<harness::pattern> patterns;
  for (const std::string& name : names_in(settings.patterns)) {
    if (name != interleaved || settings.timing) patterns.push_back(harness::parse_pattern(name));
  }
  for (const std::string& path : settings.files) {
    harness::pattern next = file_pattern(comm, path, settings);
    if (std::ranges::count(patterns, next.name, &harness::pattern::name) != 0) next.name = path;
    patterns.push_back(std::move(next));
  }
  if (!settings.replay.empty()) patterns.push_back(harness::read_saved_case(comm, settings.replay));
  return patterns;
}

std::vector<harness::call> select_calls(std::vector<harness::call> calls, const exchange_settings& settings) {
  if (!settings.sizes.empty()) {
    calls = {{api::notify}};
    for (const api kind : {api::payload, api::payloadv}) {
      for (const std::size_t bytes : settings.sizes) calls.push_back({kind, bytes});
    }
  }
  if (settings.calls.empty()) return calls;
  std::vector<harness::call> chosen;
  for (const std::string& name : names_in(settings.calls)) {
    const api kind = harness::parse_api(name);
    std::ranges::copy_if(calls, std::back_inserter(chosen),
                         [&](const auto& each) { return each.kind == kind; });
  }
  return chosen;
}

harness::herald_setup setup_for(const algorithm& choice, const exchange_settings& settings) {
  harness::herald_setup setup = harness::thorough_setup(choice);
  if (settings.timing || settings.first_call) setup = {.choice = choice, .staged = !settings.timing};
  if (!settings.form.empty()) setup.forms = {harness::parse_form(settings.form)};
  if (settings.inline_bytes == "default") {
    setup.inline_bytes = {std::nullopt};
  } else if (!settings.inline_bytes.empty()) {
    setup.inline_bytes = {std::stoull(settings.inline_bytes)};
  }
  return setup;
}

std::vector<peer_entry> select_peers(const exchange_settings& settings) {
  const word_list wanted = names_in(settings.peers);
  word_list known;
  std::vector<peer_entry> selected;
  for (const peer_entry& entry : all_peers()) {
    known.push_back(entry.name);
    if (settings.all_peers || contains(wanted, entry.name)) selected.push_back(entry);
  }
  for (const std::string& name : wanted) {
    if (contains(known, name)) continue;
    throw error{fmt::format("unknown peer '{}': this build has {}", name, harness::joined(known))};
  }
  return selected;
}

std::optional<harness::recording> select_recording(MPI_Comm comm, const exchange_settings& settings) {
  if (settings.replay.empty() || !harness::recording::is_at(comm, settings.replay)) return std::nullopt;
  if (!settings.patterns.empty() || !settings.files.empty() || !settings.calls.empty() ||
      !settings.sizes.empty() || settings.first_call) {
    throw error{
        "a recording is played whole and alone: leave out files, --pattern, --call, --size and --first-call"};
  }
  return harness::recording{comm, settings.replay, !select_peers(settings).empty()};
}

}  // namespace

selected_cases select_cases(MPI_Comm comm, const exchange_settings& settings) {
  harness::plan chosen = settings.timing ? harness::compare_plan() : harness::check_plan();
  chosen.calls = select_calls(chosen.calls, settings);
  std::optional<harness::recording> recorded = select_recording(comm, settings);
  if (recorded) {
    chosen.patterns = {recorded->as_pattern()};
  } else if (!has_default_patterns(settings)) {
    chosen.patterns = named_patterns(comm, settings);
  }
  chosen.seed = settings.seed;
  chosen.rounds = settings.rounds;
  chosen.soak_seconds = settings.soak_seconds;
  chosen.delay_us = settings.delay_us;
  chosen.timing = settings.timing;
  chosen.timeout_seconds = settings.output.timeout_seconds;
  chosen.save_directory = settings.save_directory;
  chosen.program = settings.program;
  // Each first call holds a communicator, and MPI has few.
  if (chosen.timing && settings.first_call && chosen.timing->calls == 0) chosen.timing->calls = 2;
  if (chosen.timing)
    chosen.timing->with_references = !settings.output.json.empty() || !settings.output.baseline.empty();
  // A batch must span several of the scheduler's time slices.
  if (settings.busy_thread) chosen.timing->batch_seconds = 0.03;
  return {std::move(chosen), std::move(recorded)};
}

std::vector<harness::herald_setup> select_setups(const exchange_settings& settings) {
  const algorithm tree = parse_algorithm(settings.widths.empty() ? "nary" : "nary:" + settings.widths);
  word_list names = names_in(settings.algorithms);
  if (names.empty()) names = settings.form == "one-shot" ? word_list{"auto"} : algorithm_names();
  if (!settings.widths.empty() && !contains(names, "nary")) throw error{"--widths needs the algorithm nary"};
  if (settings.timing && settings.form == to_string(harness::form::two_in_flight))
    throw error{"the form two-in-flight makes two calls, so only check takes it"};
  std::vector<harness::herald_setup> setups;
  for (const std::string& name : names) {
    if (name == harness::trusted_superset_name) {
      if (!interleaved_arguments(settings).empty())
        throw error{name + " needs --pattern ring, stencil2d or stencil3d"};
      setups.push_back(setup_for(harness::trusted_superset(), settings));
    } else if (name != "none")
      setups.push_back(setup_for(name == "nary" ? tree : parse_algorithm(name), settings));
  }
  return setups;
}

harness::contenders select_contenders(MPI_Comm comm, const exchange_settings& settings,
                                      const selected_cases& cases) {
  std::vector<harness::herald_setup> setups = select_setups(settings);
  const word_list names = names_in(settings.algorithms);
  const bool has_superset =
      std::ranges::any_of(setups, [](const auto& setup) { return setup.choice.name == "superset"; });
  if (settings.timing && has_superset && !contains(names, harness::trusted_superset_name) &&
      std::ranges::any_of(cases.plan.patterns, &harness::pattern::symmetric)) {
    setups.push_back(setup_for(harness::trusted_superset(), settings));
  }
  std::vector<harness::contender_factory> factories;
  factories.reserve(setups.size());
  for (const harness::herald_setup& setup : setups) {
    factories.emplace_back([setup](MPI_Comm on) { return harness::herald_contender(on, setup); });
  }
  for (const peer_entry& entry : select_peers(settings)) factories.push_back(entry.make);
  if (factories.empty()) throw error{"there is nothing to run: choose an algorithm or a peer"};
  harness::contenders all;
  harness::watched(comm, "the making of the contenders", settings.output.timeout_seconds, [&] {
    for (const harness::contender_factory& make : factories) {
      if (cases.recorded) {
        all.push_back(cases.recorded->contender_for(make));
      } else {
        all.push_back(settings.first_call ? harness::first_calls(comm, make) : make(comm));
      }
    }
  });
  return all;
}

std::string peer_versions(const exchange_settings& settings) {
  word_list libraries;
  for (const peer_entry& entry : select_peers(settings)) {
    if (!entry.library.empty() && !contains(libraries, entry.library)) libraries.push_back(entry.library);
  }
  return harness::joined(libraries);
}

std::string interleaved_arguments(const exchange_settings& settings) {
  if (settings.timing || settings.first_call) return {};
  if (!has_default_patterns(settings) && !contains(names_in(settings.patterns), interleaved)) return {};
  std::string arguments = fmt::format("--pattern {}", interleaved);
  const auto add = [&](const char* option, const std::string& value) {
    if (!value.empty()) arguments += fmt::format(" {} {}", option, shell_word(value));
  };
  add("--algorithm", harness::joined(settings.algorithms, ","));
  add("--widths", settings.widths);
  add("--form", settings.form);
  add("--inline", settings.inline_bytes);
  add("--call", harness::joined(settings.calls, ","));
  for (const std::size_t bytes : settings.sizes) add("--size", std::to_string(bytes));
  return arguments;
}

}  // namespace herald::bench
