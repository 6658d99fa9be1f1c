// The reductions. The size of a case is that of one rank's vector, or of its part of an array.

#include "collectives/arithmetic.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace herald::bench {
namespace {

// Inputs repeat with this prime period, which spares the oracle most of its work.
constexpr std::size_t period = 4099;

// One period of elements, which stands for a vector of any length.
class cycle {
 public:
  cycle(const arithmetic& numbers, int rank) : size_{numbers.element_size}, elements_(period * size_) {
    for (std::size_t i = 0; i < period; ++i) {
      std::uint64_t bits = (i + 1 + rank * period) * 0x9E3779B97F4A7C15U;
      bits = (bits ^ bits >> 32) * 0x9E3779B97F4A7C15U;
      numbers.make(bits >> 24, (*this)[i]);
    }
  }

  std::byte* operator[](std::size_t i) { return elements_.data() + i % period * size_; }

 private:
  std::size_t size_;
  std::vector<std::byte> elements_;
};

std::string wrong_element(std::size_t i) {
  return fmt::format("element {} differs from the serial result", i);
}

// The serial oracle of the element-wise reductions over the first `ranks` ranks.
std::string check_vector(const arithmetic& numbers, int ranks, delivery got) {
  cycle totals{numbers, 0};
  for (int rank = 1; rank < ranks; ++rank) {
    cycle values{numbers, rank};
    for (std::size_t i = 0; i < period; ++i) numbers.accumulate(totals[i], values[i]);
  }
  for (std::size_t i = 0; i * numbers.element_size < got.size(); ++i) {
    if (!numbers.equal(&got[i * numbers.element_size], totals[i])) return wrong_element(i);
  }
  return {};
}

// The serial oracle of an array: `got` is the end of its running totals over the first `ranks` ranks.
std::string check_array(const arithmetic& numbers, int ranks, std::size_t count, delivery got) {
  const std::size_t unchecked = ranks * count - got.size() / numbers.element_size;
  cycle first{numbers, 0};
  std::byte* const total = first[0];
  for (int rank = 0; rank < ranks; ++rank) {
    cycle values{numbers, rank};
    for (std::size_t i = 0, index = rank * count; i < count; ++i, ++index) {
      if (index != 0) numbers.accumulate(total, values[i]);
      if (index < unchecked) continue;
      if (!numbers.equal(&got[(index - unchecked) * numbers.element_size], total))
        return wrong_element(index);
    }
  }
  return {};
}

// How many ranks this rank's result covers.
int ranks_covered(reduction kind, const request& job, int root) {
  if (kind == reduction::reduce) return job.rank == root ? job.ranks : 0;
  if (kind == reduction::scan || kind == reduction::scan_array) return job.rank + 1;
  return kind == reduction::exscan ? job.rank : job.ranks;
}

void call_mpi(reduction kind, const arithmetic& numbers, int count, MPI_Comm comm, const site& at) {
  if (kind == reduction::reduce) {
    MPI_Reduce(at.in.data(), at.out.data(), count, numbers.mpi_type, numbers.mpi_op, at.root, comm);
  } else if (kind == reduction::allreduce) {
    MPI_Allreduce(at.in.data(), at.out.data(), count, numbers.mpi_type, numbers.mpi_op, comm);
  } else if (kind == reduction::scan) {
    MPI_Scan(at.in.data(), at.out.data(), count, numbers.mpi_type, numbers.mpi_op, comm);
  } else {
    MPI_Exscan(at.in.data(), at.out.data(), count, numbers.mpi_type, numbers.mpi_op, comm);
  }
}

workload reduction_case(reduction kind, const request& job) {
  workload made{.variant = job.type == "triple" ? job.type : job.type + " " + job.operation};
  const std::optional<arithmetic> found = find_arithmetic(job.type, job.operation);
  if (!found || job.bytes < found->element_size) {
    made.skipped = found ? "the size is below one element" : "the operation needs an integer type";
    return made;
  }
  const arithmetic numbers = *found;
  const std::size_t size = numbers.element_size;
  const std::size_t count = job.bytes / size;
  const bool on_array = kind == reduction::reduce_array || kind == reduction::scan_array;

  made.in_bytes = made.moved_bytes = count * size;
  made.out_bytes = kind == reduction::reduce_array ? size : made.in_bytes;
  made.rooted = kind == reduction::reduce;
  made.fill = [=](int rank, std::span<std::byte> in) {
    cycle values{numbers, rank};
    for (std::size_t i = 0; i < count; i += period) {
      std::copy_n(values[0], std::min(period, count - i) * size, &in[i * size]);
    }
  };
  made.check = [=](const trial& call, int root) {
    const delivery got = call();
    const int ranks = ranks_covered(kind, job, root);
    if (ranks == 0) return std::string{};
    return on_array ? check_array(numbers, ranks, count, got) : check_vector(numbers, ranks, got);
  };
  made.with_herald = [=](notifier& n, const site& at) {
    numbers.with_herald(kind, n, at);
    return at.out;
  };
  if (on_array || numbers.mpi_op == MPI_OP_NULL) return made;
  made.with_mpi = [=, comm = job.comm](const site& at) {
    call_mpi(kind, numbers, static_cast<int>(count), comm, at);
    return at.out;
  };
  return made;
}

}  // namespace

std::vector<benchmark> reduction_benchmarks() {
  const auto of = [](const char* name, reduction kind) {
    return benchmark{name, [kind](const request& job) { return reduction_case(kind, job); },
                     benchmark::varies::by_size_and_type};
  };
  return {of("reduce", reduction::reduce),
          of("allreduce", reduction::allreduce),
          of("scan", reduction::scan),
          of("exscan", reduction::exscan),
          of("reduce-array", reduction::reduce_array),
          of("scan-array", reduction::scan_array)};
}

}  // namespace herald::bench
