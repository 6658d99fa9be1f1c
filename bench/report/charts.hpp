#pragma once

// Each function adds one chart to the document. All axes of time, size and ratio are logarithmic.

#include "report/document.hpp"
#include "report/timings.hpp"

#include <cstdint>
#include <span>
#include <string>

namespace herald::bench::report {

enum class x_axis { payload_size, ranks };

/// Where a sample lies on that axis.
std::uint64_t position(const sample& each, x_axis axis);

/// Time along the axis, one line for each contender.
void add_line_chart(document& page, const group& data, std::span<const contender> contenders, x_axis axis);

/// The number that `document::add_chart` gives a contender's curve in every line chart.
inline std::size_t curve_number(std::size_t contender, std::size_t contenders) {
  return contenders - contender;
}

/// The times of one case, fastest first, with their intervals.
void add_ranking(document& page, const group& data, std::span<const contender> contenders);

/// Each contender's speed-ups over the fastest peer, and their geometric mean with its interval. Every sample
/// must have one.
void add_speedups(document& page, const group& data, std::span<const contender> contenders);

struct matrix_scale {
  bool in_bytes = false;  ///< Or in messages.
  std::uint64_t most = 0;
};

/// One that holds them all; in bytes, if any are sent.
matrix_scale scale_for(std::span<const harness::communication_matrix> matrices);

/// Who sends how much to whom. Needs at least two bins.
void add_matrix(document& page, const std::string& title, const harness::communication_matrix& matrix,
                int ranks, matrix_scale scale);

}  // namespace herald::bench::report
