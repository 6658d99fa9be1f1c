#include <herald/harness/results.hpp>

#include <herald/harness/ratios.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace herald::harness {

bool all_ok(std::span<const case_results> cases) {
  return std::ranges::all_of(
      cases, [](const case_results& one) { return std::ranges::all_of(one.results, &result::ok); });
}

const result* fastest(const case_results& one, std::string_view api, bool peer) {
  const result* best = nullptr;
  for (const result& each : one.results) {
    if (each.api != api || each.peer != peer || !each.time) continue;
    if (best == nullptr || each.time->median_us < best->time->median_us) best = &each;
  }
  return best;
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

std::string case_name(const case_results& one, std::string_view api) {
  if (one.bytes == 0 || api == "notify") return fmt::format("{}, {}", one.pattern, api);
  return fmt::format("{}, {}, {}", one.pattern, api, size_text(one.bytes));
}

void ratios::add(double ratio, const std::string& where) {
  if (count_++ == 0 || ratio < worst_) {
    worst_ = ratio;
    worst_case_ = where;
  }
  log_sum_ += std::log(ratio);
}

double ratios::geometric_mean() const { return std::exp(log_sum_ / count_); }

std::string ratios::summary() const {
  return fmt::format("{:.2f}x as fast (geometric mean of {}), worst {:.2f}x ({})", geometric_mean(), count_,
                     worst_, worst_case_);
}

}  // namespace herald::harness
