#include <herald/harness/results.hpp>

#include <herald/harness/contender.hpp>
#include <herald/harness/ratios.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace herald::harness {

bool all_ok(std::span<const case_results> cases) {
  return std::ranges::all_of(
      cases, [](const case_results& one) { return std::ranges::all_of(one.results, &result::ok); });
}

const result* fastest(const case_results& one, std::string_view api, bool peer) {
  const result* best = nullptr;
  for (const result& each : one.results) {
    if (each.api != api || each.peer != peer || !each.time || each.algorithm == trusted_superset_name)
      continue;
    if (best == nullptr || each.time->median_us < best->time->median_us) best = &each;
  }
  return best;
}

const result* find_result(std::span<const result> results, std::string_view api, std::string_view algorithm) {
  const auto found = std::ranges::find_if(
      results, [&](const result& each) { return each.api == api && each.algorithm == algorithm; });
  return found == results.end() ? nullptr : &*found;
}

std::vector<std::string> apis_of(const case_results& one) {
  std::vector<std::string> apis;
  for (const result& each : one.results) {
    if (std::ranges::count(apis, each.api) == 0) apis.push_back(each.api);
  }
  return apis;
}

std::optional<double> speedup(const case_results& one, const result& own) {
  const result* peer = fastest(one, own.api, true);
  if (peer == nullptr || !own.time || own.time->median_us <= 0) return std::nullopt;
  return peer->time->median_us / own.time->median_us;
}

std::string size_text(std::uint64_t bytes) {
  constexpr std::uint64_t kibibyte = 1024;
  constexpr std::uint64_t mebibyte = kibibyte * kibibyte;
  if (bytes != 0 && bytes % mebibyte == 0) return fmt::format("{} MiB", bytes / mebibyte);
  if (bytes != 0 && bytes % kibibyte == 0) return fmt::format("{} KiB", bytes / kibibyte);
  return fmt::format("{} B", bytes);
}

std::string time_text(double microseconds, std::string_view micro) {
  const auto three_digits = [](double value) { return fmt::format("{:.{}g}", value, value < 999 ? 3 : 6); };
  if (microseconds >= 1e6) return three_digits(microseconds / 1e6) + " s";
  if (microseconds >= 1e3) return three_digits(microseconds / 1e3) + " ms";
  return fmt::format("{} {}s", three_digits(microseconds), micro);
}

std::string sizes_of(const case_results& one, std::string_view api) {
  if (api == "notify") return {};
  if (!one.replay) return one.bytes == 0 ? "" : size_text(one.bytes);
  std::string longest = size_text(one.replay->longest_bytes);
  if (one.replay->shortest_bytes == one.replay->longest_bytes) return longest;
  return size_text(one.replay->shortest_bytes) + " to " + longest;
}

std::string case_name(const case_results& one, std::string_view api) {
  const std::string sizes = sizes_of(one, api);
  return fmt::format("{}, {}{}{}", one.pattern, api, sizes.empty() ? "" : ", ", sizes);
}

}  // namespace herald::harness
