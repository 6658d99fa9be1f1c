// What happens once the agreement says that something is wrong. Only now do details travel.

#include "mpi/collectives/allreduce.hpp"
#include "pipeline/pipeline.hpp"

#include <array>

namespace herald::detail {
namespace {

template <std::size_t capacity>
struct short_text {
  std::array<char, capacity> letters{};

  short_text() = default;
  explicit short_text(std::string_view text) { text.copy(letters.data(), capacity - 1); }
  std::string str() const { return letters.data(); }
};

// The first rank's arguments, against which every rank holds its own.
struct reference {
  std::int64_t rank = 0;
  short_text<160> identity;
  short_text<48> operation;
  std::array<std::uint64_t, 3> values{};

  void merge(const reference& other) {
    if (other.rank < rank) *this = other;
  }
};

// One fault can cause others, so the plainest is reported: that of the lowest such rank.
enum class evidence { none, suspicion, other_argument, other_call, bad_input };

struct complaint {
  evidence weight = evidence::none;
  int rank = 0;
  short_text<504> cause;

  void merge(const complaint& other) {
    if (other.weight > weight || (other.weight == weight && other.rank < rank)) *this = other;
  }
};

reference reference_of(const call_state& state, int rank) {
  const auto& values = state.arguments.values;
  return {rank,
          short_text<160>{state.owner->identity},
          short_text<48>{state.arguments.operation.text},
          {values[0].value, values[1].value, values[2].value}};
}

complaint complaint_of(const call_state& state, const reference& first, const exchange& x, int rank) {
  if (!x.cause.empty()) return {evidence::bad_input, rank, short_text<504>{x.cause}};

  const auto differs = [rank](evidence weight, const std::string& what, const std::string& here,
                              const std::string& there) {
    return complaint{weight, rank,
                     short_text<504>{"the " + what + " differs between ranks: " + here + " here, but " +
                                     there + " on rank 0"}};
  };
  const reference own = reference_of(state, rank);
  if (own.identity.letters != first.identity.letters)
    return differs(evidence::other_call, "algorithm", own.identity.str(), first.identity.str());
  if (own.operation.letters != first.operation.letters)
    return differs(evidence::other_call, "call", own.operation.str(), first.operation.str());
  for (std::size_t i = 0; i < own.values.size(); ++i) {
    if (own.values[i] == first.values[i] || state.arguments.values[i].name == nullptr) continue;
    const auto text = [](std::uint64_t value) { return std::to_string(static_cast<std::int64_t>(value)); };
    return differs(evidence::other_argument, state.arguments.values[i].name, text(own.values[i]),
                   text(first.values[i]));
  }
  if (!x.suspicion.empty()) return {evidence::suspicion, rank, short_text<504>{x.suspicion}};
  return {evidence::none, rank, short_text<504>{"the ranks disagree about this call"}};
}

}  // namespace

task pipeline::explain(call_state& state) {
  state.failed = true;
  comm.sent = &state.owner->tally;
  complaint worst{evidence::bad_input, comm.rank, short_text<504>{x.cause}};
  if (state.global) {
    reference first = reference_of(state, comm.rank);
    allreduce<reference> spread{all};
    co_await spread.run(first);

    worst = complaint_of(state, first, x, comm.rank);
    allreduce<complaint> choose{all};
    co_await choose.run(worst);
  }
  state.error = std::string{"herald: "} + state.arguments.operation.text + ": rank " +
                std::to_string(worst.rank) + ": " + worst.cause.str();
  x.cause.clear();
  x.suspicion.clear();
}

}  // namespace herald::detail
