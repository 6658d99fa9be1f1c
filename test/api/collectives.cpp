#include "step.hpp"

#include <algorithm>
#include <numeric>
#include <optional>

namespace test::api {
namespace {

// What the ranks agree on: a root, and a length, of which each holds a block for every rank at most.
struct blocks {
  explicit blocks(step& of)
      : s{of}, length{s.length(s.shared) / (s.longest > 1000 ? s.size : 1)}, root{s.shared.below(s.size)} {}

  items block(int from, int index = 0) const { return s.values_of(from, index, length); }
  items varying_block(int from, int index = 0) const {
    return s.values_of(from, index, s.dice_of(from, ~index).below(length + 1));
  }
  messages for_each_rank(const std::function<items(int)>& make) const {
    messages all;
    for (int r = 0; r < s.size; ++r) all.push_back({r, make(r)});
    return all;
  }
  items joined(const std::function<items(int)>& make) const { return packed{for_each_rank(make)}.values; }
  int given_root() const { return s.spoils ? s.size : root; }

  // Over the ranks before `end`.
  items reduction(int end) const {
    items total = block(0);
    for (int r = 1; r < end; ++r) std::ranges::transform(total, block(r), total.begin(), compose);
    return total;
  }

  // Runs a call, in place on some ranks. An output that nothing is due to stays as it was.
  void check(const items& in, const std::optional<items>& right, bool spoil_length,
             const std::function<void(const items&, items&)>& call) const {
    const bool in_place = right && right->size() == in.size() && !s.spoils && s.own.one_in(3);
    items out = in_place ? in : items(right ? right->size() : length, item{1});
    if (s.spoils && spoil_length) out.emplace_back(1);
    const items before = out;
    const bool done = s.spoiled.of([&] { call(in_place ? out : in, out); });
    expect(out == (done ? right.value_or(before) : before));
  }
  std::optional<items> at_root(const items& right) const {
    return s.rank == root ? std::optional{right} : std::nullopt;
  }

  step& s;
  std::size_t length;
  int root;
};

void broadcast(step& s) {
  const blocks b{s};
  items data = b.block(s.rank);
  const bool done = s.spoiled.of([&] { herald::broadcast(s.n, data, b.given_root()); });
  expect(data == b.block(done ? b.root : s.rank));
}

void scatter(step& s) {
  const blocks b{s};
  b.check(b.joined([&](int r) { return b.block(s.rank, r); }), b.block(b.root, s.rank), false,
          [&](const items& in, items& out) { herald::scatter(s.n, in, out, b.given_root()); });
}

void gather(step& s) {
  const blocks b{s};
  const items all = b.joined([&](int r) { return b.block(r); });
  if (s.shared.one_in(2)) {
    b.check(b.block(s.rank), all, true,
            [&](const items& in, items& out) { herald::allgather(s.n, in, out); });
  } else {
    b.check(b.block(s.rank), b.at_root(all), false,
            [&](const items& in, items& out) { herald::gather(s.n, in, out, b.given_root()); });
  }
}

void alltoall(step& s) {
  const blocks b{s};
  b.check(b.joined([&](int r) { return b.block(s.rank, r); }),
          b.joined([&](int r) { return b.block(r, s.rank); }), true,
          [&](const items& in, items& out) { herald::alltoall(s.n, in, out); });
}

void permute(step& s) {
  const blocks b{s};
  std::vector<int> destinations(s.size);
  std::iota(destinations.begin(), destinations.end(), 0);
  s.shared.shuffle(destinations);
  const auto source = static_cast<int>(std::ranges::find(destinations, s.rank) - destinations.begin());
  b.check(b.block(s.rank), b.block(source), true,
          [&](const items& in, items& out) { herald::permute(s.n, in, out, destinations[s.rank]); });
}

void reduce(step& s) {
  const blocks b{s};
  if (s.shared.one_in(2)) {
    b.check(b.block(s.rank), b.reduction(s.size), true,
            [&](const items& in, items& out) { herald::allreduce(s.n, in, out, compose); });
  } else {
    b.check(b.block(s.rank), b.at_root(b.reduction(s.size)), false,
            [&](const items& in, items& out) { herald::reduce(s.n, in, out, compose, b.given_root()); });
  }
}

void scan(step& s) {
  const blocks b{s};
  if (s.shared.one_in(2)) {
    b.check(b.block(s.rank), b.reduction(s.rank + 1), true,
            [&](const items& in, items& out) { herald::scan(s.n, in, out, compose); });
  } else {
    b.check(b.block(s.rank), s.rank > 0 ? std::optional{b.reduction(s.rank)} : std::nullopt, true,
            [&](const items& in, items& out) { herald::exscan(s.n, in, out, compose); });
  }
}

void whole_array(step& s) {
  const blocks b{s};
  packed array{b.for_each_rank([&](int r) { return b.varying_block(r); })};
  items& prefixes = array.values;
  std::partial_sum(prefixes.begin(), prefixes.end(), prefixes.begin(), compose);
  const items part = b.varying_block(s.rank);
  b.check(part, items(prefixes.begin() + array.offsets[s.rank], prefixes.begin() + array.offsets[s.rank + 1]),
          true, [&](const items& in, items& out) { herald::scan_array(s.n, in, out, compose); });
  std::optional<item> total;
  s.succeeds([&] { total = herald::reduce_array(s.n, part, compose); });
  expect(prefixes.empty() ? !total : total == prefixes.back());
}

void scatterv(step& s) {
  const blocks b{s};
  const packed in{b.for_each_rank([&](int r) { return b.varying_block(s.rank, r); })};
  if (s.spoiled.of([&] { herald::scatterv(s.n, in.values, in.offsets, b.given_root(), s.result.box); })) {
    s.result.expect_to_hold({{b.root, b.varying_block(b.root, s.rank)}});
  }
}

void gatherv(step& s) {
  const blocks b{s};
  const items in = b.varying_block(s.rank);
  const messages all = b.for_each_rank([&](int r) { return b.varying_block(r); });
  if (!s.spoiled.of([&] { herald::gatherv(s.n, in, b.given_root(), s.result.box); })) return;
  s.result.expect_to_hold(s.rank == b.root ? all : messages{});
  s.succeeds([&] {
    herald::barrier(s.n);
    herald::allgatherv(s.n, s.rank == b.root ? s.result.box[s.rank] : std::span{in}, s.result.box);
  });
  s.result.expect_to_hold(all);
}

void alltoallv(step& s) {
  const blocks b{s};
  packed in{b.for_each_rank([&](int r) { return b.varying_block(s.rank, r); })};
  if (s.spoils) ++in.offsets.back();
  if (s.spoiled.of([&] { herald::alltoallv(s.n, in.values, in.offsets, s.result.box); })) {
    s.result.expect_to_hold(b.for_each_rank([&](int r) { return b.varying_block(r, s.rank); }));
  }
}

}  // namespace

std::vector<operation> collectives() {
  return {{"broadcast", broadcast},
          {"scatter", scatter},
          {"gather or allgather", gather},
          {"alltoall", alltoall},
          {"permute", permute},
          {"reduce or allreduce", reduce},
          {"scan or exscan", scan},
          {"scan_array and reduce_array", whole_array},
          {"scatterv", scatterv},
          {"gatherv, barrier and allgatherv", gatherv},
          {"alltoallv", alltoallv}};
}

}  // namespace test::api
