#include <herald/error.hpp>
#include <herald/harness/pattern.hpp>

#include "harness/random.hpp"
#include "harness/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <set>

namespace herald::harness {
namespace {

using rank_set = std::set<int>;

random_stream stream_for(purpose use, const occasion& at) {
  return {use, at.seed, at.round, static_cast<std::uint64_t>(at.rank)};
}

int shifted(const occasion& at, int distance) {
  return (at.rank + distance % at.ranks + at.ranks) % at.ranks;
}
int moving_root(const occasion& at) { return static_cast<int>((at.seed + at.round) % at.ranks); }

rank_set empty(const occasion& /*at*/, int /*unused*/) { return {}; }
rank_set self(const occasion& at, int /*unused*/) { return {at.rank}; }
rank_set ring(const occasion& at, int /*unused*/) { return {shifted(at, -1), shifted(at, 1)}; }
rank_set all_to_one(const occasion& at, int /*unused*/) { return {moving_root(at)}; }

rank_set dense(const occasion& at, int /*unused*/) {
  rank_set all;
  for (int rank = 0; rank < at.ranks; ++rank) all.insert(all.end(), rank);
  return all;
}

rank_set one_to_all(const occasion& at, int unused) {
  return at.rank == moving_root(at) ? dense(at, unused) : rank_set{};
}

// The largest divisor of `count` that is not above its root of that degree.
int grid_side(int count, int degree) {
  int side = static_cast<int>(std::pow(count + 0.5, 1.0 / degree));
  while (count % side != 0) --side;
  return side;
}

// Across faces, edges and corners of a periodic grid that is as near a square or a cube as it can be.
template <int Dimensions>
rank_set stencil(const occasion& at, int /*unused*/) {
  rank_set reached{at.rank};
  int stride = 1;
  for (int remaining = Dimensions; remaining > 0; --remaining) {
    const int side = grid_side(at.ranks / stride, remaining);
    for (const int rank : rank_set{reached}) {
      const int position = rank / stride % side;
      for (const int step : {1, side - 1})
        reached.insert(rank + ((position + step) % side - position) * stride);
    }
    stride *= side;
  }
  reached.erase(at.rank);
  return reached;
}

rank_set random_neighbours(const occasion& at, int neighbours) {
  random_stream random = stream_for(for_receivers, at);
  rank_set chosen;
  while (std::ssize(chosen) < std::min(neighbours, at.ranks - 1)) {
    chosen.insert(shifted(at, 1 + random.below(at.ranks - 1)));
  }
  return chosen;
}

// A few ranks send to very many, and low ranks hear from very many.
rank_set power_law(const occasion& at, int mean_draws) {
  random_stream random = stream_for(for_receivers, at);
  const double draws = std::min(mean_draws / (2 * std::sqrt(1 - random.fraction())), 4.0 * at.ranks);
  rank_set chosen;
  for (int draw = 0; draw < draws; ++draw) {
    chosen.insert(static_cast<int>(std::pow(at.ranks + 1, random.fraction())) - 1);
  }
  return chosen;
}

// A refinement front travels round the ranks. The nearer a rank is to it, the farther it passes work on,
// and to one distant rank too; elsewhere a rank only now and then sends to its successor.
rank_set front(const occasion& at, int reach) {
  random_stream random = stream_for(for_receivers, at);
  const auto centre = static_cast<int>((at.seed + at.round * std::max(at.ranks / 8, 1)) % at.ranks);
  const int distance = std::min(shifted(at, -centre), at.ranks - shifted(at, -centre));
  const int half_width = std::max(at.ranks / 4, 1);
  rank_set chosen;
  if (distance < half_width) {
    const int farthest = std::min(reach, at.ranks);
    for (int step = 1; step <= farthest - farthest * distance / half_width; ++step) {
      chosen.insert({shifted(at, -step), shifted(at, step)});
    }
    chosen.insert(random.below(at.ranks));
  } else if (random.one_in(2)) {
    chosen.insert(shifted(at, 1));
  }
  chosen.erase(at.rank);
  return chosen;
}

std::size_t draw_length(random_stream& random, const call& asked) {
  if (asked.kind != api::payloadv) return asked.bytes;
  return asked.bytes - asked.bytes / 2 + random.below(asked.bytes / 2 * 2 + 1);
}

// All that the contract allows: unsorted, repeated, to oneself, and with empty messages.
messages ragged(const occasion& at, int most) {
  random_stream random = stream_for(for_receivers, at);
  messages sent;
  for (int remaining = random.below(most + 1); remaining > 0; --remaining) {
    const bool repeat = !sent.ranks.empty() && random.one_in(4);
    const int receiver = repeat ? sent.ranks[random.below(sent.ranks.size())] : random.below(at.ranks);
    const bool is_empty = at.asked.kind == api::payloadv && random.one_in(4);
    sent.add(receiver, is_empty ? 0 : draw_length(random, at.asked));
  }
  return sent;
}

messages classic(const occasion& at, int /*unused*/) {
  const int rank = at.rank;
  rank_set receivers;
  for (int i = 0; i < std::min(rank * (rank % 100) % 7, at.ranks); ++i) {
    receivers.insert((3 * rank + 17 * i) % at.ranks);
  }
  std::vector<std::int32_t> contents;
  if (at.asked.kind == api::payload) contents.assign(1, 2 * rank + 3);
  if (at.asked.kind == api::payloadv) contents.assign(rank, 3 * rank + 5);
  messages sent;
  for (const int receiver : receivers) sent.add(receiver, std::as_bytes(std::span{contents}));
  return sent;
}

template <class Ranks>
messages with_lengths(const Ranks& receivers, const occasion& at) {
  random_stream random = stream_for(for_lengths, at);
  messages sent;
  for (const int receiver : receivers) sent.add(receiver, draw_length(random, at.asked));
  return sent;
}

template <rank_set (*Receivers)(const occasion&, int)>
messages sized(const occasion& at, int parameter) {
  return with_lengths(Receivers(at, parameter), at);
}

struct built_in {
  std::string_view name;
  messages (*sends)(const occasion&, int parameter);
  int default_parameter = 0;  // 0: it takes none.
  bool symmetric = false;
};

constexpr std::array built_ins{
    built_in{"empty", sized<empty>},
    built_in{"self", sized<self>},
    built_in{"ring", sized<ring>, 0, true},
    built_in{"stencil2d", sized<stencil<2>>, 0, true},
    built_in{"stencil3d", sized<stencil<3>>, 0, true},
    built_in{"random", sized<random_neighbours>, 4},
    built_in{"power-law", sized<power_law>, 4},
    built_in{"all-to-one", sized<all_to_one>},
    built_in{"one-to-all", sized<one_to_all>},
    built_in{"dense", sized<dense>},
    built_in{"front", sized<front>, 3},
    built_in{"ragged", ragged, 8},
    built_in{"classic", classic},
};

int parse_parameter(const built_in& kind, const std::string& digits) {
  constexpr int most = 1'000'000;
  if (kind.default_parameter == 0) throw error{fmt::format("the pattern {} takes no number", kind.name)};
  int value = 0;
  const char* const end = digits.data() + digits.size();
  if (std::from_chars(digits.data(), end, value).ptr != end || value < 1 || value > most) {
    throw error{fmt::format("the pattern {} takes a number from 1 to {}, not '{}'", kind.name, most, digits)};
  }
  return value;
}

constexpr std::array<std::string_view, 3> api_names{"notify", "payload", "payloadv"};

}  // namespace

std::string to_string(api kind) { return std::string{api_names[static_cast<int>(kind)]}; }

api parse_api(std::string_view text) {
  const auto* const found = std::ranges::find(api_names, text);
  if (found == api_names.end()) {
    throw error{fmt::format("unknown call '{}': choose from notify, payload, payloadv", text)};
  }
  return static_cast<api>(found - api_names.begin());
}

pattern make_pattern(std::string name, std::function<std::vector<int>(const occasion&)> receivers) {
  return {std::move(name),
          [rule = std::move(receivers)](const occasion& at) { return with_lengths(rule(at), at); }};
}

std::vector<std::string> pattern_names() {
  std::vector<std::string> names;
  names.reserve(built_ins.size());
  for (const built_in& kind : built_ins) names.emplace_back(kind.name);
  return names;
}

pattern parse_pattern(std::string_view text) {
  const std::size_t colon = text.find(':');
  const auto* const kind = std::ranges::find(built_ins, text.substr(0, colon), &built_in::name);
  if (kind == built_ins.end()) {
    throw error{fmt::format("unknown pattern '{}': choose from {}", text, joined(pattern_names()))};
  }
  const int parameter = colon == std::string_view::npos
                            ? kind->default_parameter
                            : parse_parameter(*kind, std::string{text.substr(colon + 1)});

  pattern made{parameter == 0 ? std::string{kind->name} : fmt::format("{}:{}", kind->name, parameter),
               [kind, parameter](const occasion& at) { return kind->sends(at, parameter); }};
  made.arguments = "--pattern " + made.name;
  made.symmetric = kind->symmetric;
  if (kind->sends == classic) {
    made.item_bytes = sizeof(std::int32_t);
    made.own_calls = {{api::notify}, {api::payload, made.item_bytes}, {api::payloadv}};
  }
  return made;
}

}  // namespace herald::harness
