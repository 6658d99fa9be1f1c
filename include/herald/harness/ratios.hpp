#pragma once

#include <herald/detail/export.h>
#include <herald/harness/results.hpp>

#include <string>
#include <vector>

namespace herald::harness {

/// Such as "100 B" or "16 KiB".
HERALD_API std::string size_text(std::uint64_t bytes);

/// Such as "random:6, payloadv, 16 KiB".
HERALD_API std::string case_name(const case_results& one, std::string_view api);

/// Speed-ups over many cases: above 1 is good.
class HERALD_API ratios {
 public:
  void add(double ratio, const std::string& where);
  bool empty() const { return count_ == 0; }
  double geometric_mean() const;
  /// The geometric mean, and the worst case by name.
  std::string summary() const;

 private:
  int count_ = 0;
  double log_sum_ = 0;
  double worst_ = 0;
  std::string worst_case_;
};

}  // namespace herald::harness
