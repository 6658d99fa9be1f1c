#include "collectives/run_case.hpp"

#include "harness/world.hpp"

#include <fmt/core.h>

#include <algorithm>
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
  for (const int root : work.rooted ? std::set{0, job.ranks / 2, job.ranks - 1} : std::set{0}) {
    const site at = buffers.at(0, root);
    std::ranges::fill(at.out, std::byte{0xA5});
    const trial call = [&] {
      if (one.before) one.before();
      const delivery got = one.call(at);
      if (one.after) one.after();
      return got;
    };
    std::string wrong = work.check(call, root);
    if (!wrong.empty()) {
      wrong = fmt::format("rank {}{}: {}", job.rank, work.rooted ? fmt::format(" with root {}", root) : "",
                          wrong);
    }
    wrong = harness::first_text(job.comm, wrong);
    if (!wrong.empty()) return wrong;
  }
  return {};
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
  const std::size_t needed = work.in_bytes + work.out_bytes + work.own_bytes;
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

  std::vector<contender> contenders;
  std::vector<harness::result> results;
  const auto enter = [&](const std::string& name, const contender& one, bool peer) {
    contenders.push_back(one);
    results.push_back({.algorithm = name, .api = work.variant, .peer = peer});
  };
  for (named_notifier& each : work.with_herald ? notifiers : notifiers.first(0)) {
    enter(each.name, {[&](const site& at) { return work.with_herald(each.instance, at); }}, false);
  }
  if (work.with_mpi) enter("MPI", {work.with_mpi}, true);
  if (work.floor.call) enter(floor_name, work.floor, false);

  rotation buffers{work, job};
  std::vector<harness::batch> batches;
  for (std::size_t i = 0; i < contenders.size(); ++i) {
    results[i].failure = verify(work, contenders[i], job, buffers);
    if (work.with_herald && !results[i].peer) results[i].description = notifiers[i].instance.description();
    if (results[i].ok()) batches.push_back(batch_of(contenders[i], job, buffers, settings.barrier));
  }
  if (settings.verify_only) return results;

  const std::vector<harness::timing> times =
      harness::measure(job.comm, batches, plan_for(work, job, settings));
  auto time = times.begin();
  for (harness::result& each : results) {
    if (!each.ok()) continue;
    each.time = *time++;
    if (work.moved_bytes != 0)
      each.megabytes_per_second = static_cast<double>(work.moved_bytes) / each.time->median_us;
  }
  return results;
}

}  // namespace herald::bench
