#include "sections/sections.hpp"

#include <herald/harness/candidates.hpp>
#include <herald/sections.hpp>

#include <algorithm>
#include <array>
#include <iterator>
#include <numeric>

namespace herald::bench {
namespace {

constexpr int receivers = 4;
constexpr int sections_each = 8;
constexpr int all_sections = receivers * sections_each;

struct workload {
  const char* api;
  bool interleaved;  // Each section for all receivers in turn, not receiver by receiver.
  bool read_back;
};

constexpr std::array<workload, 3> workloads{{
    {"write", false, false},
    {"write+read", false, true},
    {"interleaved write+read", true, true},
}};

// The same values through a section_writer, or through a buffer whose layout both sides know beforehand.
class packing {
 public:
  // The arrays start alike within a page: some processors copy ten times slower at certain small distances,
  // which would flatter the writer.
  explicit packing(std::size_t count)
      : count_{count},
        memory_(3 * (all_sections * count / page + 1) * page),
        input_{array(0)},
        buffer_{array(1)},
        output_{array(2)} {
    std::iota(input_.begin(), input_.end(), 1.0);
  }

  void typed(const workload& work) {
    writer_.clear();
    in_order(work, [&](int receiver, std::size_t first) {
      writer_.append(receiver, input_.subspan(first, count_));
    });
    if (!work.read_back) return;
    double* out = output_.data();
    for (int receiver = 0; receiver < receivers; ++receiver) {
      section_reader reader{writer_.message_to(receiver)};  // The very bytes that `send` would hand over.
      while (!reader.done()) {
        const std::span<const double> values = reader.read<double>();
        out = std::copy_n(values.data(), values.size(), out);
      }
    }
  }

  void plain(const workload& work) {
    in_order(work, [&](int, std::size_t first) { std::copy_n(&input_[first], count_, &buffer_[first]); });
    if (!work.read_back) return;
    for (std::size_t first = 0; first < buffer_.size(); first += count_)
      std::copy_n(&buffer_[first], count_, &output_[first]);
  }

  /// Why `method` is wrong, or nothing.
  std::string failure(void (packing::*method)(const workload&), workload work) {
    std::ranges::fill(output_, 0);
    work.read_back = true;
    (this->*method)(work);
    return std::ranges::equal(output_, input_) ? "" : "the values read differ from those written";
  }

 private:
  static constexpr std::size_t page = 4096 / sizeof(double);

  std::span<double> array(std::size_t index) {
    return std::span{memory_}.subspan(index * memory_.size() / 3, all_sections * count_);
  }

  template <class Write>
  void in_order(const workload& work, Write write) const {
    for (int i = 0; i < all_sections; ++i) {
      const int receiver = work.interleaved ? i % receivers : i / sections_each;
      const int section = work.interleaved ? i / receivers : i % sections_each;
      write(receiver, (receiver * sections_each + section) * count_);
    }
  }

  std::size_t count_;
  std::vector<double> memory_;
  std::span<double> input_;
  std::span<double> buffer_;
  std::span<double> output_;
  section_writer writer_;
};

harness::case_results time_size(std::size_t bytes, double timeout_seconds) {
  const std::size_t count = std::max<std::size_t>(1, bytes / sizeof(double));
  harness::case_results one{"sections", count * sizeof(double), receivers, all_sections * count};
  packing data{count};
  for (const workload& work : workloads) {
    const std::array<harness::candidate, 2> candidates{
        {{{.algorithm = "sections", .api = work.api},
          [&] { return data.failure(&packing::typed, work); },
          harness::back_to_back([&] { data.typed(work); })},
         {{.algorithm = "plain-copy", .api = work.api, .peer = true},
          [&] { return data.failure(&packing::plain, work); },
          harness::back_to_back([&] { data.plain(work); })}}};
    std::ranges::move(
        harness::verify_and_time(MPI_COMM_WORLD, candidates, harness::timing_plan{.repetitions = 21},
                                 work.api, timeout_seconds),
        std::back_inserter(one.results));
  }
  return one;
}

}  // namespace

int run(const sections_settings& settings) {
  recorder record{MPI_COMM_WORLD, "sections", 0, settings.output};
  for (const std::size_t bytes : settings.sizes) {
    const auto measure = [&](std::size_t) { return time_size(bytes, settings.output.timeout_seconds); };
    record.add(measure(0));
    record.judge(measure);
  }
  record.print(harness::overview(record.results().cases, "sections"));
  return record.finish();
}

}  // namespace herald::bench
