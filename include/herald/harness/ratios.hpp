#pragma once

#include <herald/detail/export.h>
#include <herald/harness/results.hpp>

#include <string>
#include <vector>

namespace herald::harness {

/// Such as "100 B" or "16 KiB".
HERALD_API std::string size_text(std::uint64_t bytes);

/// Such as "1.25 ms", where `micro` spells the prefix.
HERALD_API std::string time_text(double microseconds, std::string_view micro = "u");

/// The size of a case, or the real sizes of a replayed one. Empty if it has none.
HERALD_API std::string sizes_of(const case_results& one, std::string_view api);

/// Such as "random:6, payloadv, 16 KiB".
HERALD_API std::string case_name(const case_results& one, std::string_view api);

enum class standing { faster, tie, slower, too_noisy };

HERALD_API std::string to_string(standing verdict);

/// How many times as fast one contender is as another.
struct HERALD_API ratio {
  double value = 1;
  double low = 1;  ///< With `high`, the interval that the two medians' intervals allow.
  double high = 1;
  standing verdict = standing::tie;

  /// Such as "2.00x (1.91 to 2.20)", "1.02x (0.97 to 1.05, a tie)" or "too noisy (0.31 to 2.20)".
  std::string text() const;
};

HERALD_API ratio speed_over(const timing& own, const timing& other);

/// Speed-ups over many cases: above 1 is good.
class HERALD_API ratios {
 public:
  void add(const ratio& one, const std::string& where);
  bool empty() const { return clear_.count + noisy_.count == 0; }
  /// Leaves out the cases that are too noisy. If a third are, it takes all, and is too noisy itself.
  ratio geometric_mean() const;
  /// The geometric mean, the worst case by name, and the interval.
  std::string summary() const;

 private:
  struct log_sum {
    int count = 0;
    double value = 0;
    double low = 0;
    double high = 0;
  };
  log_sum clear_;
  log_sum noisy_;
  double worst_ = 0;
  std::string worst_case_;
};

/// `algorithm` against its `rival` in every case that timed both.
HERALD_API ratios speeds_over(std::span<const case_results> cases, std::string_view algorithm,
                              std::string_view rival);
/// Against each case's fastest peer, or the fastest of herald's own.
HERALD_API ratios speeds_over_fastest(std::span<const case_results> cases, std::string_view algorithm,
                                      bool peer);

}  // namespace herald::harness
