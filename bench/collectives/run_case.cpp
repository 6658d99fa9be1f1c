#include "collectives/run_case.hpp"

#include <herald/harness/candidates.hpp>

#include "harness/world.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <set>

namespace herald::bench {
namespace {

// The buffers of a case: one pair, or with cold caches enough to push each other out.
class rotation {
 public:
  rotation(const workload& work, const request& job)
      : in_bytes_{work.in_bytes},
        out_bytes_{work.out_bytes},
        stride_{padded(in_bytes_) + padded(out_bytes_)},
        slots_{slots_for(job.cold_bytes, stride_)},
        lines_(slots_ * stride_ / sizeof(line)) {
    work.fill(job.rank, at(0, 0).in);
    for (std::size_t slot = 1; slot < slots_; ++slot) std::ranges::copy(at(0, 0).in, at(slot, 0).in.begin());
  }

  site at(std::size_t slot, int root) {
    std::byte* const in = reinterpret_cast<std::byte*>(lines_.data()) + slot * stride_;
    return {{in, in_bytes_}, {in + padded(in_bytes_), out_bytes_}, root, slot};
  }

  /// All contenders share one rotation, so that none finds what another has just left in the cache.
  site next(int root) {
    if (++slot_ >= slots_) slot_ = 0;
    return at(slot_, root);
  }

 private:
  struct alignas(64) line {
    std::byte bytes[64];
  };
  static std::size_t padded(std::size_t bytes) {
    return (bytes + sizeof(line) - 1) / sizeof(line) * sizeof(line);
  }

  std::size_t in_bytes_, out_bytes_, stride_, slots_;
  std::size_t slot_ = 0;
  std::vector<line> lines_;
};

std::string verify(const workload& work, const contender& one, const request& job, rotation& buffers) {
  std::string first_wrong;
  for (const int root : work.rooted ? std::set{0, job.ranks / 2, job.ranks - 1} : std::set{0}) {
    const site at = buffers.at(0, root);
    std::ranges::fill(at.out, std::byte{0xA5});
    if (work.forget) work.forget();
    const trial call = [&] {
      if (one.before) one.before();
      const delivery got = one.call(at);
      if (one.after) one.after();
      return got;
    };
    const std::string wrong = work.check(call, root);
    if (wrong.empty() || !first_wrong.empty()) continue;
    first_wrong = work.rooted ? fmt::format("with root {}, {}", root, wrong) : wrong;
  }
  return first_wrong;
}

harness::batch batch_of(const contender& one, const request& job, rotation& buffers,
                        const std::string& barrier) {
  auto call = [&one, &job, &buffers, barrier_after = barrier == "after", root = 0]() mutable {
    one.call(buffers.next(root));
    if (barrier_after) MPI_Barrier(job.comm);
    if (++root == job.ranks) root = 0;
  };
  const bool barrier_before = barrier == "before";
  if (!barrier_before && !one.before && !one.after) return harness::back_to_back(call);
  return [&one, &job, call, barrier_before](std::size_t calls) mutable {
    double seconds = 0;
    for (std::size_t i = 0; i < calls; ++i) {
      if (one.before) one.before();
      if (barrier_before) MPI_Barrier(job.comm);
      const double start = MPI_Wtime();
      call();
      seconds += MPI_Wtime() - start;
      if (one.after) one.after();
    }
    return seconds;
  };
}

harness::timing_plan plan_for(const workload& work, const request& job,
                              const collectives_settings& settings) {
  const bool large = work.moved_bytes * job.ranks >= std::size_t{32} << 20;
  // A batch goes round all roots, or else an eager MPI would finish some calls on the next batch's time.
  const std::size_t least_calls = large ? 1 : work.rooted ? std::max(job.ranks, 2) : 2;
  return {.repetitions = settings.repetitions.value_or(large ? 5 : 9),
          .calls = settings.iterations.value_or(0),
          .least_calls = least_calls,
          .warmup_calls = settings.warmup.value_or(least_calls)};
}

std::string reason_to_skip(const workload& work, const request& job) {
  if (!work.skipped.empty()) return work.skipped;
  const std::size_t pair = work.in_bytes + work.out_bytes;
  const std::size_t needed = slots_for(job.cold_bytes, pair) * pair + work.own_bytes;
  if (!harness::on_any_rank(job.comm, needed > job.memory_bytes)) return {};
  return fmt::format("its buffers need more than the {} bytes that --memory allows a rank", job.memory_bytes);
}

}  // namespace

std::vector<harness::result> run_case(const workload& work, const request& job,
                                      std::span<named_notifier> notifiers,
                                      const collectives_settings& settings) {
  if (const std::string reason = reason_to_skip(work, job); !reason.empty()) {
    return {{.algorithm = "all", .api = work.variant, .skipped = reason}};
  }

  rotation buffers{work, job};
  std::deque<contender> contenders;
  std::vector<harness::candidate> candidates;
  const auto enter = [&](const std::string& name, const contender& entered, bool peer) {
    const contender& one = contenders.emplace_back(entered);
    candidates.push_back({{.algorithm = name, .api = work.variant, .peer = peer},
                          [&] { return verify(work, one, job, buffers); },
                          batch_of(one, job, buffers, settings.barrier)});
  };
  const std::span<named_notifier> heralds = notifiers.first(work.with_herald ? notifiers.size() : 0);
  for (named_notifier& each : heralds) {
    enter(each.name, {[&](const site& at) { return work.with_herald(each.instance, at); }}, false);
  }
  if (work.with_mpi) enter("MPI", {work.with_mpi}, true);
  if (work.floor.call) enter(floor_name, work.floor, false);

  const auto plan = settings.verify_only ? std::nullopt
                                         : std::optional{suited_to(job.where, plan_for(work, job, settings))};
  std::vector<harness::result> results =
      harness::verify_and_time(job.comm, candidates, plan, job.name, settings.output.timeout_seconds);
  for (std::size_t i = 0; i < heralds.size(); ++i) results[i].description = heralds[i].instance.description();
  for (harness::result& each : results) {
    if (each.time && work.moved_bytes != 0)
      each.megabytes_per_second = static_cast<double>(work.moved_bytes) / each.time->median_us;
  }
  return results;
}

}  // namespace herald::bench
