#include <herald/error.hpp>
#include <herald/harness/ratios.hpp>

#include "output/formats.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <limits>

namespace herald::bench {
namespace {

using json = nlohmann::ordered_json;

constexpr int format_version = 1;
constexpr int deepest_nesting = 32;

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
    out["low_us"] = each.time->low_us;
    out["high_us"] = each.time->high_us;
  }
  if (const auto ratio = speedup(one, each)) {
    const harness::ratio interval = speed_over(*each.time, *fastest(one, each.api, true)->time);
    out["speedup"] = *ratio;
    out["speedup_low"] = interval.low;
    out["speedup_high"] = interval.high;
    out["standing"] = to_string(interval.verdict);
  }
  if (each.inline_bytes) out["inline_bytes"] = *each.inline_bytes;
  if (each.megabytes_per_second) out["megabytes_per_second"] = *each.megabytes_per_second;
  if (each.counted) {
    out["mpi_messages"] = each.counted->messages;
    out["mpi_bytes"] = each.counted->bytes;
  }
  return out;
}

json matrix_json(const harness::communication_matrix& matrix) {
  return {{"bins", matrix.bins}, {"messages", matrix.messages}, {"bytes", matrix.bytes}};
}

json case_json(const harness::case_results& one) {
  json out;
  out["pattern"] = one.pattern;
  out["bytes"] = one.bytes;
  out["messages"] = one.messages;
  out["items"] = one.items;
  if (one.matrix.bins != 0) out["fixed_shape"] = one.fixed_shape;
  if (!one.read_as.empty()) out["read_as"] = one.read_as;
  out["results"] = json::array();
  for (const harness::result& each : one.results) out["results"].push_back(result_json(one, each));
  for (const harness::result& each : one.references) out["references"].push_back(result_json({}, each));
  if (one.matrix.bins != 0) out["matrix"] = matrix_json(one.matrix);
  if (!one.replay) return out;
  out["replay"] = {{"rounds", one.replay->rounds},
                   {"shortest_bytes", one.replay->shortest_bytes},
                   {"longest_bytes", one.replay->longest_bytes},
                   {"periods", json::array()}};
  for (const auto& period : one.replay->periods) out["replay"]["periods"].push_back(matrix_json(period));
  return out;
}

// Reading needs only the fields that every result file has.

const json& list_at(const json& object, const char* key) {
  if (!object.at(key).is_array()) throw error{fmt::format("'{}' is not a list", key)};
  return object.at(key);
}

harness::result result_from(const json& in) {
  harness::result each{in.at("algorithm"), in.at("api"), in.value("peer", false),
                       in.value("description", "")};
  if (!in.at("ok").get<bool>()) each.failure = in.value("failure", "");
  if (!in.at("ok").get<bool>() && each.ok()) each.failure = "no cause was recorded";
  each.skipped = in.value("skipped", "");
  const auto figure = [&](const char* key) {
    return in.value(key, std::numeric_limits<double>::quiet_NaN());
  };
  if (in.contains("median_us")) {
    each.time = {figure("median_us"),        figure("min_us"),
                 figure("mean_us"),          figure("max_us"),
                 figure("spread"),           figure("rank_min_us"),
                 figure("rank_mean_us"),     figure("rank_max_us"),
                 in.value("repetitions", 0), in.value("calls", std::size_t{0})};
    // Older files have no interval, and the range of their few repetitions is one.
    each.time->low_us = in.value("low_us", in.value("min_us", 0.0));
    each.time->high_us = in.value("high_us", in.value("max_us", 0.0));
  }
  if (in.contains("inline_bytes")) each.inline_bytes = in.at("inline_bytes").get<std::size_t>();
  if (in.contains("megabytes_per_second")) each.megabytes_per_second = figure("megabytes_per_second");
  if (in.contains("mpi_messages")) each.counted = {figure("mpi_messages"), figure("mpi_bytes")};
  return each;
}

harness::communication_matrix matrix_from(const json& in) {
  harness::communication_matrix matrix{in.at("bins"), in.at("messages"), in.at("bytes")};
  const std::size_t cells = static_cast<std::size_t>(matrix.bins) * matrix.bins;
  if (matrix.messages.size() != cells || matrix.bytes.size() != cells) {
    throw error{"a matrix does not hold bins x bins numbers"};
  }
  return matrix;
}

harness::case_results case_from(const json& in) {
  const auto count = [&](const char* key) { return in.value(key, std::uint64_t{0}); };
  harness::case_results one{in.at("pattern"), count("bytes"), count("messages"), count("items"),
                            in.value("fixed_shape", false)};
  for (const json& each : list_at(in, "results")) one.results.push_back(result_from(each));
  for (const json& each : in.value("references", json::array())) one.references.push_back(result_from(each));
  one.read_as = in.value("read_as", "");
  if (in.contains("matrix")) one.matrix = matrix_from(in.at("matrix"));
  if (!in.contains("replay")) return one;
  const json& replay = in.at("replay");
  one.replay = {replay.at("rounds"), replay.at("shortest_bytes"), replay.at("longest_bytes")};
  for (const json& period : list_at(replay, "periods")) one.replay->periods.push_back(matrix_from(period));
  return one;
}

run_results run_from(const json& in) {
  if (in.at("format") != format_version) throw error{"this version of herald does not know its format"};
  run_results run{
      in.value("command", ""),
      {in.value("herald_version", ""), in.value("mpi_version", ""), in.at("ranks"), in.value("nodes", 1),
       in.value("oversubscribed", false), in.value("label", ""), in.value("peer_versions", "")},
      in.value("seed", std::uint64_t{0}),
      in.value("method", "")};
  if (run.where.ranks < 1) throw error{"it has no ranks"};
  for (const json& one : list_at(in, "cases")) run.cases.push_back(case_from(one));
  return run;
}

}  // namespace

std::string to_json(const run_results& run) {
  json out;
  out["format"] = format_version;
  out["command"] = run.command;
  out["herald_version"] = run.where.herald_version;
  out["mpi_version"] = run.where.mpi_version;
  out["peer_versions"] = run.where.peer_versions;
  out["ranks"] = run.where.ranks;
  out["nodes"] = run.where.nodes;
  out["oversubscribed"] = run.where.oversubscribed;
  out["label"] = run.where.label;
  out["seed"] = run.seed;
  out["method"] = run.method;
  out["ok"] = all_ok(run.cases);
  out["cases"] = json::array();
  for (const harness::case_results& one : run.cases) out["cases"].push_back(case_json(one));
  return out.dump(-1, ' ', false, json::error_handler_t::replace) + '\n';
}

run_results read_results(const std::string& path, std::string_view role) {
  const auto unreadable = [&](std::string_view cause) {
    return error{fmt::format("cannot read the {} {}: {}", role, path, cause)};
  };
  std::ifstream file{path};
  if (!file) throw unreadable(std::strerror(errno));
  // The library copies values recursively, so deep nesting would overflow the stack.
  const auto limit_depth = [](int depth, json::parse_event_t, json&) {
    if (depth > deepest_nesting) throw error{"it is nested too deeply"};
    return true;
  };
  try {
    return run_from(json::parse(file, limit_depth));
  } catch (const std::exception& cause) {
    throw unreadable(cause.what());
  }
}

}  // namespace herald::bench
