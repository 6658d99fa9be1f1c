// Items of random lengths travel along a route that exists already, beside MPI_Alltoallv and Zoltan's plan.
// Each contender ends up with the values and their offsets.

#include <herald/route.hpp>

#include "layers/contest.hpp"

#ifdef HERALD_HAVE_ZOLTAN
#include <zoltan_comm.h>
#endif

#include <algorithm>
#include <array>
#include <memory>
#include <numeric>

namespace herald::bench::layers {
namespace {

struct ragged {
  std::vector<std::uint64_t> values;
  std::vector<std::size_t> offsets{0};

  std::size_t size() const { return offsets.size() - 1; }
  int length(std::size_t item) const { return static_cast<int>(offsets[item + 1] - offsets[item]); }
  void append(std::uint64_t lot, std::size_t longest) {
    for (std::uint64_t i = 0; i < lot % (longest + 1); ++i) values.push_back(lot + i);
    offsets.push_back(values.size());
  }
  template <class Lengths>
  void make_room(std::size_t items, Lengths length_of) {
    offsets.resize(items + 1);
    for (std::size_t i = 0; i < items; ++i) offsets[i + 1] = offsets[i] + length_of(i);
    values.resize(offsets.back());
  }
  bool operator==(const ragged&) const = default;
};

/// Sorts the items by owner once. A move is then one MPI_Alltoallv of lengths, and one of values.
class all_to_all_plan {
 public:
  all_to_all_plan(const notifier& n, const std::vector<int>& owners)
      : comm_{n.comm()}, order_(owners.size()), here_(n.size()), there_(n.size()) {
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::sort(order_, {}, [&](int item) { return std::pair{owners[item], item}; });
    for (const int owner : owners) ++here_.counts[owner];
    MPI_Alltoall(here_.counts.data(), 1, MPI_INT, there_.counts.data(), 1, MPI_INT, comm_);
    here_.lay_out();
    there_.lay_out();
  }

  void forward(const ragged& items, ragged& arrived) {
    packed_.resize(items.values.size());
    auto place = packed_.begin();
    for (std::size_t i = 0; i < order_.size(); ++i) {
      here_.lengths[i] = items.length(order_[i]);
      place = std::copy_n(items.values.begin() + items.offsets[order_[i]], here_.lengths[i], place);
    }
    send_lengths(here_, there_);
    arrived.make_room(there_.lengths.size(), [&](std::size_t i) { return there_.lengths[i]; });
    send_values(here_, packed_.data(), there_, arrived.values.data());
  }

  void reverse(const ragged& answers, ragged& back) {
    for (std::size_t i = 0; i < answers.size(); ++i) there_.lengths[i] = answers.length(i);
    send_lengths(there_, here_);
    unsorted_.resize(order_.size());
    for (std::size_t i = 0; i < order_.size(); ++i) unsorted_[order_[i]] = here_.lengths[i];
    back.make_room(order_.size(), [&](std::size_t i) { return unsorted_[i]; });
    packed_.resize(back.values.size());
    send_values(there_, answers.values.data(), here_, packed_.data());
    auto place = packed_.begin();
    for (std::size_t i = 0; i < order_.size(); place += here_.lengths[i++]) {
      std::copy_n(place, here_.lengths[i], back.values.begin() + back.offsets[order_[i]]);
    }
  }

 private:
  struct side {
    explicit side(int ranks) : counts(ranks), starts(ranks), value_counts(ranks), value_starts(ranks) {}
    void lay_out() {
      std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), 0);
      lengths.resize(starts.back() + counts.back());
    }
    void count_values() {
      for (std::size_t peer = 0; peer < counts.size(); ++peer) {
        const auto first = lengths.begin() + starts[peer];
        value_counts[peer] = std::reduce(first, first + counts[peer]);
      }
      std::exclusive_scan(value_counts.begin(), value_counts.end(), value_starts.begin(), 0);
    }
    std::vector<int> counts, starts, lengths, value_counts, value_starts;
  };

  void send_lengths(const side& from, side& to) {
    MPI_Alltoallv(from.lengths.data(), from.counts.data(), from.starts.data(), MPI_INT, to.lengths.data(),
                  to.counts.data(), to.starts.data(), MPI_INT, comm_);
  }
  void send_values(side& from, const std::uint64_t* sent, side& to, std::uint64_t* received) {
    from.count_values();
    to.count_values();
    MPI_Alltoallv(sent, from.value_counts.data(), from.value_starts.data(), MPI_UINT64_T, received,
                  to.value_counts.data(), to.value_starts.data(), MPI_UINT64_T, comm_);
  }

  MPI_Comm comm_;
  std::vector<int> order_;
  side here_;
  side there_;
  std::vector<int> unsorted_;
  std::vector<std::uint64_t> packed_;
};

#ifdef HERALD_HAVE_ZOLTAN
/// Zoltan's way back for items of many sizes needs them sorted by owner, so this one only goes forward.
class zoltan_plan {
 public:
  zoltan_plan(const notifier& n, std::vector<int> owners) : lengths_(owners.size()) {
    int arrivals = 0;
    for (ZOLTAN_COMM_OBJ** plan : {&plan_, &of_lengths_}) {
      Zoltan_Comm_Create(plan, static_cast<int>(owners.size()), owners.data(), n.comm(), tag, &arrivals);
    }
    arrived_lengths_.resize(arrivals);
  }
  zoltan_plan(const zoltan_plan&) = delete;
  zoltan_plan& operator=(const zoltan_plan&) = delete;
  ~zoltan_plan() {
    Zoltan_Comm_Destroy(&plan_);
    Zoltan_Comm_Destroy(&of_lengths_);
  }

  void forward(const ragged& items, ragged& arrived) {
    for (std::size_t i = 0; i < items.size(); ++i) lengths_[i] = items.length(i);
    Zoltan_Comm_Do(of_lengths_, tag + 1, bytes(lengths_), sizeof(int), bytes(arrived_lengths_));
    arrived.make_room(arrived_lengths_.size(), [&](std::size_t i) { return arrived_lengths_[i]; });
    int total = 0;
    Zoltan_Comm_Resize(plan_, lengths_.data(), tag + 2, &total);
    Zoltan_Comm_Do(plan_, tag + 3, bytes(items.values), sizeof(std::uint64_t), bytes(arrived.values));
  }

 private:
  static constexpr int tag = 200;
  template <class T>
  static char* bytes(const std::vector<T>& array) {
    return reinterpret_cast<char*>(const_cast<T*>(array.data()));
  }

  ZOLTAN_COMM_OBJ* plan_ = nullptr;
  ZOLTAN_COMM_OBJ* of_lengths_ = nullptr;
  std::vector<int> lengths_;
  std::vector<int> arrived_lengths_;
};
#endif

void hold_routev(const contest& rules, std::size_t longest) {
  const notifier& n = rules.n;
  std::vector<int> owners;
  std::array<ragged, rounds> items;
  std::array<ragged, rounds> arrivals;
  for (int from = 0; from < n.size(); ++from) {
    for (std::size_t i = 0; i < rules.items; ++i) {
      const int owner = static_cast<int>(rules.draw(from, rounds, i) % n.size());
      if (from == n.rank()) owners.push_back(owner);
      for (std::size_t round = 0; round < rounds; ++round) {
        if (from == n.rank()) items[round].append(rules.draw(from, round, i), longest);
        if (owner == n.rank()) arrivals[round].append(rules.draw(from, round, i), longest);
      }
    }
  }

  const route along{n, owners};
  inbox<std::uint64_t> in;
  const auto inbox_is = [&](const ragged& expected) {
    return std::ranges::equal(in.values(), expected.values) &&
           std::ranges::equal(in.offsets(), expected.offsets);
  };
  ragged result;
  const auto forward_by = [&](const auto& plan) {
    return [&, plan](std::size_t round, bool verify) {
      plan->forward(items[round], result);
      return !verify || result == arrivals[round];
    };
  };
  const auto plain = std::make_shared<all_to_all_plan>(n, owners);
  contender zoltan{"Zoltan_Comm", true};
#ifdef HERALD_HAVE_ZOLTAN
  zoltan.call = forward_by(std::make_shared<zoltan_plan>(n, owners));
#endif

  const auto forwardv = [&](std::size_t round, bool verify) {
    along.forwardv(items[round].values, items[round].offsets, in);
    return !verify || inbox_is(arrivals[round]);
  };
  const std::string lengths = " 0 to " + std::to_string(longest) + " values";
  rules.hold("forward" + lengths,
             {{"forwardv", false, forwardv}, {"MPI_Alltoallv", true, forward_by(plain)}, zoltan});

  const auto reversev = [&](std::size_t round, bool verify) {
    along.reversev(arrivals[round].values, arrivals[round].offsets, in);
    return !verify || inbox_is(items[round]);
  };
  const auto plain_reverse = [&](std::size_t round, bool verify) {
    plain->reverse(arrivals[round], result);
    return !verify || result == items[round];
  };
  rules.hold("reverse" + lengths, {{"reversev", false, reversev}, {"MPI_Alltoallv", true, plain_reverse}});
}

}  // namespace

void routev_contest(const contest& rules) {
  hold_routev(rules, 7);
  if (rules.items <= 100'000) hold_routev(rules, 100);  // More would take gigabytes.
}

}  // namespace herald::bench::layers
