#include <herald/error.hpp>

#include "output/formats.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <cerrno>
#include <cstring>
#include <fstream>

namespace herald::bench {
namespace {

using json = nlohmann::ordered_json;

constexpr int format_version = 1;

std::string dump(const json& value) { return value.dump(-1, ' ', false, json::error_handler_t::replace); }

json result_json(const harness::case_results& one, const harness::result& each) {
  json out;
  out["algorithm"] = each.algorithm;
  out["api"] = each.api;
  out["peer"] = each.peer;
  out["ok"] = each.ok();
  if (!each.description.empty()) out["description"] = each.description;
  if (!each.ok()) out["failure"] = each.failure;
  if (!each.skipped.empty()) out["skipped"] = each.skipped;
  if (each.time) {
    out["median_us"] = each.time->median_us;
    out["min_us"] = each.time->min_us;
    out["mean_us"] = each.time->mean_us;
    out["max_us"] = each.time->max_us;
    out["spread"] = each.time->spread;
    out["rank_min_us"] = each.time->rank_min_us;
    out["rank_mean_us"] = each.time->rank_mean_us;
    out["rank_max_us"] = each.time->rank_max_us;
    out["repetitions"] = each.time->repetitions;
    out["calls"] = each.time->calls;
  }
  if (const auto ratio = speedup(one, each)) out["speedup"] = *ratio;
  if (each.megabytes_per_second) out["megabytes_per_second"] = *each.megabytes_per_second;
  if (each.counted) {
    out["mpi_messages"] = each.counted->messages;
    out["mpi_bytes"] = each.counted->bytes;
  }
  return out;
}

json case_json(const harness::case_results& one) {
  json out;
  out["pattern"] = one.pattern;
  out["bytes"] = one.bytes;
  out["messages"] = one.messages;
  out["items"] = one.items;
  out["results"] = json::array();
  for (const harness::result& each : one.results) out["results"].push_back(result_json(one, each));
  if (one.matrix.bins != 0) {
    out["matrix"]["bins"] = one.matrix.bins;
    out["matrix"]["messages"] = one.matrix.messages;
    out["matrix"]["bytes"] = one.matrix.bytes;
  }
  return out;
}

baseline baseline_from(const json& run) {
  baseline earlier{run.at("ranks")};
  for (const json& entry : run.at("cases")) {
    const harness::case_results one{entry.at("pattern"), entry.at("bytes")};
    for (const json& each : entry.at("results")) {
      if (!each.contains("median_us")) continue;
      earlier.median_us[baseline::key(one, {each.at("algorithm"), each.at("api")})] = each.at("median_us");
    }
  }
  return earlier;
}

}  // namespace

std::string to_json(const run_results& run) {
  json out;
  out["format"] = format_version;
  out["command"] = run.command;
  out["herald_version"] = run.where.herald_version;
  out["mpi_version"] = run.where.mpi_version;
  out["ranks"] = run.where.ranks;
  out["nodes"] = run.where.nodes;
  out["oversubscribed"] = run.where.oversubscribed;
  out["label"] = run.where.label;
  out["seed"] = run.seed;
  out["ok"] = all_ok(run.cases);
  out["cases"] = json::array();
  for (const harness::case_results& one : run.cases) out["cases"].push_back(case_json(one));
  return dump(out) + '\n';
}

baseline read_baseline(const std::string& path) {
  const auto unreadable = [&](std::string_view cause) {
    return error{fmt::format("cannot read the baseline {}: {}", path, cause)};
  };
  std::ifstream file{path};
  if (!file) throw unreadable(std::strerror(errno));
  try {
    const json run = json::parse(file);
    if (run.at("format") != format_version) throw error{"this version of herald does not know its format"};
    return baseline_from(run);
  } catch (const std::exception& cause) {
    throw unreadable(cause.what());
  }
}

std::string valid_utf8(const std::string& text) { return json::parse(dump(text)); }

}  // namespace herald::bench
