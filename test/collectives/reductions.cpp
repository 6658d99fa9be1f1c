#include "collectives/support.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <memory>
#include <numeric>
#include <span>

namespace {

using namespace test;

// Neither commutative nor associative: its result shows both the order and the brackets.
constexpr auto fingerprint = [](std::uint64_t a, std::uint64_t b) { return (a ^ a >> 29) * 1000003 + b * 7; };

// The serial oracle: the documented pairwise tree over ranks `first` up to `first + count`.
template <class Input, class Op>
auto pairwise(int first, int count, const Input& input, const Op& op) -> decltype(input(0)) {
  if (count == 1) return input(first);
  const int half = static_cast<int>(std::bit_floor(count - 1U));
  auto left = pairwise(first, half, input, op);
  const auto right = pairwise(first + half, count - half, input, op);
  auto* const totals = left.data();
  const auto* const more = right.data();
  for (std::size_t i = 0, end = left.size(); i < end; ++i) totals[i] = op(totals[i], more[i]);
  return left;
}

// Every element-wise reduction of `input(rank)`, apart and in place.
template <class Input, class Op>
void check_reductions(herald::notifier& n, const Input& input, const Op& op, const std::set<int>& roots) {
  const auto mine = input(rank());
  const auto total = pairwise(0, ranks(), input, op);
  const auto up_to_here = pairwise(0, rank() + 1, input, op);
  const auto before_here = rank() == 0 ? mine : pairwise(0, rank(), input, op);
  INFO("length ", mine.size());

  for (const bool in_place : {false, true}) {
    INFO("in place: ", in_place);
    auto out = mine;
    const auto& in = in_place ? out : mine;
    if (!in_place) out = input(ranks());
    const auto blank = out;
    for (const int root : roots) {
      herald::reduce(n, in, out, op, root);
      CHECK(same_bits(out, rank() == root ? total : blank));
      out = blank;
    }
    herald::allreduce(n, in, out, op);
    CHECK(same_bits(out, total));
    out = blank;
    herald::scan(n, in, out, op);
    CHECK(same_bits(out, up_to_here));
    out = blank;
    herald::exscan(n, in, out, op);
    CHECK(same_bits(out, rank() == 0 ? blank : before_here));
  }
}

void check_fingerprints(herald::notifier& n, std::size_t length, const std::set<int>& roots) {
  check_reductions(n, [length](int from) { return input_of(from, length); }, fingerprint, roots);
}

TEST_CASE("reductions combine pairwise in rank order under every algorithm") {
  under_every_algorithm([](herald::notifier& n) {
    for (const std::size_t length : {0, 1, 1'201}) check_fingerprints(n, length, some_roots());
  });
}

TEST_CASE("long vectors combine in the same order as short ones") {
  under_both_kinds([](herald::notifier& n) {
    for (const std::size_t length : {33, 130, 5'000, 50'001}) check_fingerprints(n, length, {ranks() - 1});
    // Several rounds, of which the last has fewer slices.
    if (ranks() <= 7) check_fingerprints(n, 290'003, {ranks() / 2});
  });
}

TEST_CASE("along a tree, a rank's blocks follow the logarithm of the ranks") {
  const std::uint64_t levels = (std::bit_width(ranks() - 1U) + 1) / 2;
  herald::notifier n{MPI_COMM_WORLD, herald::algo::nbx{}};
  words data(3);
  const int root = ranks() - 1;
  for (const auto& call : std::initializer_list<std::function<void()>>{
           [&] { herald::barrier(n); }, [&] { herald::broadcast(n, data, root); },
           [&] { herald::reduce(n, data, data, fingerprint, root); },
           [&] { herald::allreduce(n, data, data, fingerprint); },
           [&] { herald::scan(n, data, data, fingerprint); }}) {
    n.reset_counters();
    call();
    CHECK(n.counters().messages <= 3 * levels);
    CHECK(n.counters().messages_received <= 3 * levels);
  }
}

TEST_CASE("a non-commutative operation is right at every root on every number of ranks") {
  using text = std::array<char, 24>;
  const auto concatenate = [](text a, const text& b) {
    std::copy_n(b.begin(), std::strlen(b.data()), a.begin() + std::strlen(a.data()));
    return a;
  };
  for (int size = 1; size <= std::min(ranks(), 7); ++size) {
    const fresh_comm comm{rank() < size ? 0 : 1};
    if (rank() >= size) continue;
    for (const char* name : {"auto", "binary"}) {
      herald::notifier n{comm, herald::parse_algorithm(name)};
      for (int root = 0; root < size; ++root) {
        const std::array<text, 1> mine{text{static_cast<char>('a' + rank())}};
        std::vector<text> out(rank() == root ? 1 : 0);
        herald::reduce(n, mine, out, concatenate, root);
        if (rank() == root) CHECK(std::string{out[0].data()} == std::string{"abcdefg"}.substr(0, size));
      }
    }
  }
}

TEST_CASE("floating-point results have the same bits under every algorithm") {
  const auto input = [](int from) {
    std::vector<double> values(67);
    for (int i = 0; i < 67; ++i) values[i] = std::ldexp(std::sin(from * 67 + i), (from * 7 + i) % 40);
    return values;
  };
  under_every_algorithm(
      [&](herald::notifier& n) { check_reductions(n, input, std::plus<>{}, {ranks() / 2}); });
}

TEST_CASE("triples reduce by sum, max and min at doubling counts") {
  struct triple {
    double sum, max, min;
  };
  const auto op = [](const triple& a, const triple& b) {
    return triple{a.sum + b.sum, a.max < b.max ? b.max : a.max, b.min < a.min ? b.min : a.min};
  };
  const std::size_t most = ranks() <= 7 ? 1 << 20 : 1 << 16;
  const auto mine = std::make_unique_for_overwrite<triple[]>(most);
  const auto out = std::make_unique_for_overwrite<triple[]>(most);
  triple* const values = mine.get();
  for (std::size_t i = 0, here = rank(); i < most; ++i) {
    const auto value = static_cast<double>(i + here);
    values[i] = {value, value, value};
  }

  herald::notifier n{MPI_COMM_WORLD};
  const double last = ranks() - 1;
  for (std::size_t count = 1, root = 0; count <= most; count *= 2, root = (root + 1) % ranks()) {
    herald::reduce(n, std::span{values, count}, std::span{out.get(), count}, op, static_cast<int>(root));
    if (root != static_cast<std::size_t>(rank())) continue;
    std::size_t wrong = 0;
    const triple* got = out.get();
    for (std::size_t i = 0; i < count; ++i, ++got) {
      const auto base = static_cast<double>(i);
      if (got->sum != (last + 1) * (base + last / 2) || got->max != base + last || got->min != base) ++wrong;
    }
    CHECK_MESSAGE(wrong == 0, "count ", count);
  }
}

TEST_CASE_TEMPLATE("unsigned extremes compare as unsigned", T, unsigned char, unsigned, unsigned long) {
  constexpr T top = std::numeric_limits<T>::max();
  const bool last = rank() == ranks() - 1;
  const std::array<T, 2> mine{last ? top : T{1}, last ? T{0} : top};
  std::array<T, 2> out{};
  herald::notifier n{MPI_COMM_WORLD};
  herald::allreduce(n, mine, out, [](T a, T b) { return std::min(a, b); });
  CHECK(out == std::array<T, 2>{ranks() == 1 ? top : T{1}, 0});
  herald::allreduce(n, mine, out, std::ranges::max);
  CHECK(out == std::array<T, 2>{top, ranks() == 1 ? T{0} : top});
}

TEST_CASE("an operation sees aligned elements, however large or strict their type") {
  struct alignas(256) strict {
    explicit strict(std::uint64_t value) { parts.fill(value); }
    std::array<std::uint64_t, 320> parts;
  };
  int misaligned = 0;
  const auto op = [&](const strict& a, const strict& b) {
    for (const strict* operand : {&a, &b}) misaligned += reinterpret_cast<std::uintptr_t>(operand) % 256 != 0;
    return strict{fingerprint(a.parts.front(), b.parts.back())};
  };
  under_both_kinds([&](herald::notifier& n) {
    for (const std::size_t length : {1, 7}) {
      check_reductions(n, [=](int from) { return std::vector(length, strict(from)); }, op, {0});
    }
  });
  CHECK(misaligned == 0);
}

TEST_CASE("a reduction's buffers may overlap in part") {
  constexpr std::size_t length = 5'000;
  const auto input = [](int from) { return input_of(from, length); };
  under_both_kinds([&](herald::notifier& n) {
    words data = input_of(rank(), length + 9);
    herald::allreduce(n, std::span{data}.first(length), std::span{data}.last(length), fingerprint);
    CHECK(same_bits(std::span{data}.last(length), pairwise(0, ranks(), input, fingerprint)));
  });
}

TEST_CASE("a distributed array reduces to one value, and to its running totals") {
  // Composes the maps x -> high * x + low, which is associative but not commutative.
  const auto compose = [](std::uint64_t a, std::uint64_t b) {
    return (a >> 32 | 1) * (b >> 32 | 1) << 32 | static_cast<std::uint32_t>((b >> 32 | 1) * a + b);
  };
  under_every_algorithm([&](herald::notifier& n) {
    for (const int shift : {0, 1}) {
      const auto part_of = [shift](int from) { return input_of(from, (from + shift) % 3 * 45); };
      words totals = joined(part_of);
      std::partial_sum(totals.begin(), totals.end(), totals.begin(), compose);
      const std::size_t first =
          joined([&](int from) { return from < rank() ? part_of(from) : words{}; }).size();

      words mine = part_of(rank());
      const std::optional<std::uint64_t> total = herald::reduce_array(n, mine, compose);
      CHECK((totals.empty() ? !total : total == totals.back()));

      words out(mine.size());
      herald::scan_array(n, mine, out, compose);
      CHECK(same_bits(out, std::span{totals}.subspan(first, mine.size())));
      mine.push_back(0);
      herald::scan_array(n, std::span{mine}.first(out.size()), std::span{mine}.last(out.size()), compose);
      CHECK(same_bits(out, std::span{mine}.last(out.size())));
    }
    CHECK(!herald::reduce_array(n, words{}, compose));
  });
}

}  // namespace
