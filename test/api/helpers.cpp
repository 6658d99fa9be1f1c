// Routes, the directory, halos and the message queue.

#include "step.hpp"

#include <algorithm>
#include <memory>
#include <numeric>
#include <optional>

namespace test::api {
namespace {

// Every rank's items, and where they go.
class migration {
 public:
  explicit migration(step& s)
      : s_{s}, count_{s.shared.one_in(2) ? 5 : std::min<std::size_t>(s.longest, 300) + 1} {
    width = std::max<std::size_t>(s.longest / count_, 1);
  }

  std::vector<int> owners_of(int rank) const {
    dice choices = s_.dice_of(rank, 0);
    std::vector<int> owners(choices.below(count_ + 1));
    for (int& owner : owners) owner = choices.one_in(9) ? herald::route::drop : s_.receiver(rank, choices);
    if (choices.one_in(2)) std::ranges::sort(owners);
    return owners;
  }

  // One message for each of this rank's items, with its owner.
  messages sent() const {
    messages list;
    for (const int owner : owners_of(s_.rank)) list.push_back({owner, data(s_.rank, list.size())});
    return list;
  }

  messages arrivals() const {
    messages list;
    for (int from = 0; from < s_.size; ++from) {
      const std::vector<int> owners = owners_of(from);
      for (std::size_t i = 0; i < owners.size(); ++i) {
        if (owners[i] == s_.rank) list.push_back({from, data(from, i)});
      }
    }
    return list;
  }

  // What `sent` becomes on its way there and back.
  messages returned() const {
    messages list = sent();
    for (auto& [owner, values] : list) {
      if (owner == herald::route::drop) values.assign(varying ? 0 : width, item{});
    }
    return list;
  }

  std::size_t width = 1;
  bool varying = false;

 private:
  items data(int rank, std::size_t index) const {
    return s_.values_of(rank, index + 1, varying ? s_.dice_of(rank, ~index).below(width + 1) : width);
  }

  step& s_;
  std::size_t count_;
};

void route(step& s) {
  migration all{s};
  const int spoiled_call = s.shared.below(5);
  const auto spoils = [&](int call) { return s.spoils && call == spoiled_call; };
  const auto ending = [&](int call) { return call == spoiled_call ? s.spoiled : outcome{s.spoiled.watcher}; };

  std::vector<int> owners = all.owners_of(s.rank);
  if (spoils(0)) owners.push_back(-1);
  std::optional<herald::route> way;
  if (!ending(0).of([&] { way.emplace(s.n, owners); })) return;
  expect(way->size() == owners.size() && way->arrivals() == all.arrivals().size());

  for (const int call : {1, 2, 3, 4}) {
    const bool forward = call % 2 == 1;
    all.varying = call > 2;
    packed in{forward ? all.sent() : all.arrivals()};
    const messages right = forward ? all.arrivals() : all.returned();
    if (spoils(call)) in.values.emplace_back(0);
    if (all.varying) {
      const bool done = ending(call).of([&] {
        forward ? way->forwardv(in.values, in.offsets, s.result.box)
                : way->reversev(in.values, in.offsets, s.result.box);
      });
      if (done) s.result.contents = right;
      s.result.expect_unchanged();
    } else {
      const bool in_place = s.own.one_in(2);
      const items before = in_place ? in.values : items(s.own.below(4), item{1});
      items out = before;
      const items& source = in_place ? out : in.values;
      const bool done = ending(call).of(
          [&] { forward ? way->forward(source, all.width, out) : way->reverse(source, all.width, out); });
      expect(out == (done ? packed{right}.values : before), forward ? "forward" : "reverse");
    }
  }
}

std::vector<std::uint64_t> ids_of(const step& s, int rank, std::uint64_t purpose) {
  dice choices = s.dice_of(rank, purpose);
  std::vector<std::uint64_t> ids(std::min<std::size_t>(s.length(choices), 2000));
  // Few enough to meet again, and among them the ends of the range.
  for (std::uint64_t& id : ids) id = choices.below(4 * ids.size() + 20) - 2;
  return ids;
}

void directory(step& s) {
  enum { insert, update, erase };
  auto& spread = s.directory.spread;
  auto& serial = s.directory.serial;
  const int change = s.shared.below(3);
  const std::vector<std::uint64_t> ids = ids_of(s, s.rank, 0);
  const items values = s.values_of(s.rank, 1, ids.size() + (s.spoils ? 1 : 0));
  const bool done = (change == erase ? outcome{s.spoiled.watcher} : s.spoiled).of([&] {
    if (change == insert) spread.insert(ids, values);
    if (change == update) spread.update(ids, values);
    if (change == erase) spread.erase(ids);
  });
  for (int rank = 0; done && rank < s.size; ++rank) {
    const std::vector<std::uint64_t> theirs = ids_of(s, rank, 0);
    const items their_values = s.values_of(rank, 1, theirs.size());
    for (std::size_t i = 0; i < theirs.size(); ++i) {
      if (change != insert) serial.erase(theirs[i]);
      if (change != erase) serial.emplace(theirs[i], their_values[i]);
    }
  }

  const std::vector<std::uint64_t> asked = ids_of(s, s.rank, 2);
  std::vector<std::optional<item>> answers;
  s.succeeds([&] { answers = spread.find(asked); });
  expect(answers.size() == asked.size());
  for (std::size_t i = 0; i < asked.size(); ++i) {
    const auto entry = serial.find(asked[i]);
    expect(entry == serial.end() ? !answers[i] : answers[i] == entry->second);
  }
}

// Every rank's entries and ghosts.
class ghost_layout {
 public:
  explicit ghost_layout(const step& s) : s_{s}, most_{std::min<std::size_t>(s.longest, 200) + 1} {
    width = s.longest / most_ + 1;
  }

  std::size_t owned_count(int rank) const { return 1 + s_.dice_of(rank, 0).below(most_); }
  static std::int64_t id(int rank, std::size_t index) {
    return 1000 * static_cast<std::int64_t>(rank) + index;
  }

  struct ghosts {
    std::vector<int> owners;
    std::vector<std::size_t> indices;
  };
  ghosts ghosts_of(int rank) const {
    dice choices = s_.dice_of(rank, 1);
    ghosts list;
    for (std::size_t i = choices.below(most_ + 1); i > 0; --i) {
      list.owners.push_back(s_.receiver(rank, choices));
      list.indices.push_back(choices.below(owned_count(list.owners.back())));
    }
    return list;
  }

  bool copies(int holder, int owner) const { return std::ranges::count(ghosts_of(holder).owners, owner) > 0; }

  items owned_values(int rank, int round) const {
    return s_.values_of(rank, 2 * round + 2, owned_count(rank) * width);
  }
  items ghost_values(int rank, int round) const {
    return s_.values_of(rank, 2 * round + 3, ghosts_of(rank).owners.size() * width);
  }

  items updated(int round) const {
    const auto [owners, indices] = ghosts_of(s_.rank);
    items values(owners.size() * width);
    for (int owner = 0; owner < s_.size; ++owner) {
      const items owned = owned_values(owner, round);
      for (std::size_t i = 0; i < owners.size(); ++i) {
        if (owners[i] == owner) std::copy_n(&owned[indices[i] * width], width, &values[i * width]);
      }
    }
    return values;
  }

  items accumulated(int round) const {
    items owned = owned_values(s_.rank, round);
    for (int holder = 0; holder < s_.size; ++holder) {
      const auto [owners, indices] = ghosts_of(holder);
      const items values = ghost_values(holder, round);
      for (std::size_t i = 0; i < owners.size(); ++i) {
        if (owners[i] != s_.rank) continue;
        item* entry = &owned[indices[i] * width];
        std::transform(entry, entry + width, &values[i * width], entry, compose);
      }
    }
    return owned;
  }

  std::size_t width = 1;

 private:
  const step& s_;
  std::size_t most_;
};

// Leaves the exchange in flight on some ranks. Bad input reaches only those that expect data from its rank.
void exchange_ghosts(step& s, const herald::halo& halo, const ghost_layout& all, int round, int culprit) {
  struct arrays {
    items in;
    items out;
    herald::pending_exchange call{};
  };
  const bool updates = s.shared.one_in(2);
  const auto state =
      std::make_shared<arrays>(arrays{all.owned_values(s.rank, round), all.ghost_values(s.rank, round)});
  if (!updates) state->in.swap(state->out);
  if (s.rank == culprit) state->in.emplace_back(0);
  const bool hears_of_it =
      culprit >= 0 &&
      (s.rank == culprit || (updates ? all.copies(s.rank, culprit) : all.copies(culprit, s.rank)));
  const outcome ending{s.spoiled.watcher, hears_of_it ? culprit : -1};
  const items right = hears_of_it ? state->out : updates ? all.updated(round) : all.accumulated(round);
  const auto check = [=] {
    // An update that failed may have filled some of the ghosts.
    expect((updates && hears_of_it) || state->out == right, updates ? "update" : "accumulate");
  };

  if (s.own.one_in(2)) {
    ending.of([&] {
      updates ? halo.update(state->in, state->out, all.width)
              : halo.accumulate(state->in, state->out, compose, all.width);
    });
    check();
    return;
  }
  s.succeeds([&] {
    state->call = updates ? halo.start_update(state->in, state->out, all.width)
                          : halo.start_accumulate(state->in, state->out, compose, all.width);
  });
  s.in_flight.push_back({[=] { outcome{ending.watcher}.of([&] { state->call.test(); }); },
                         [=] {
                           ending.of([&] { state->call.wait(); });
                           check();
                         }});
}

void halo(step& s) {
  const ghost_layout all{s};
  auto ghosts = all.ghosts_of(s.rank);
  if (s.spoils) {
    ghosts.owners.push_back(s.size);
    ghosts.indices.push_back(0);
  }
  std::vector<std::int64_t> owned_ids(all.owned_count(s.rank));
  std::vector<std::int64_t> ghost_ids(ghosts.owners.size());
  std::iota(owned_ids.begin(), owned_ids.end(), ghost_layout::id(s.rank, 0));
  std::ranges::transform(ghosts.owners, ghosts.indices, ghost_ids.begin(), ghost_layout::id);

  const bool from_ids = s.shared.one_in(2);
  std::optional<herald::halo> made;
  const bool done = s.spoiled.of([&] {
    made = from_ids ? herald::halo::from_ids(s.n, owned_ids, ghost_ids)
                    : herald::halo{s.n, owned_ids.size(), ghosts.owners, ghosts.indices};
  });
  for (int round = s.shared.below(5); done && round > 0; --round) {
    exchange_ghosts(s, *made, all, round, s.shared.one_in(5) ? s.shared.below(s.size) : -1);
  }
}

// Each item hops from rank to rank, and counts down its `sum`.
void message_queue(step& s) {
  const auto first_items = [&](int rank) {
    dice choices = s.dice_of(rank, 0);
    items list = s.values_of(rank, 1, std::min<std::size_t>(s.length(choices), 5000));
    for (item& each : list) each.sum %= 5;
    return list;
  };
  const auto receiver = [&](const item& one) { return static_cast<int>(mix(one.shift, one.sum) % s.size); };
  const auto note = [](int sender, const item& one) { return mix(mix(one.shift, one.sum), sender); };

  std::uint64_t right = 0;
  for (int origin = 0; origin < s.size; ++origin) {
    for (item one : first_items(origin)) {
      for (int at = origin;; --one.sum) {
        if (receiver(one) == s.rank) right += note(at, one);
        at = receiver(one);
        if (one.sum == 0) break;
      }
    }
  }

  const items mine = first_items(s.rank);
  herald::message_queue<item> queue{s.n, s.shared.one_in(2) ? std::size_t{0} : 500};
  std::uint64_t handled = 0;
  const auto produce = [&] {
    for (const item& one : mine) queue.send(receiver(one), one);
    if (s.spoils) queue.send(s.size, item{0});
  };
  const auto handle = [&](int sender, item one) {
    handled += note(sender, one);
    if (one.sum-- > 0) queue.send(receiver(one), one);
  };
  if (s.spoiled.of([&] { queue.run(produce, handle); })) expect(handled == right);
}

}  // namespace

std::vector<operation> helpers() {
  return {{"route", route}, {"directory", directory}, {"halo", halo}, {"message_queue", message_queue}};
}

}  // namespace test::api
