// What happens once the verdict says that something is wrong. Only now do details travel.

#include "mpi/allreduce.hpp"
#include "pipeline/engine.hpp"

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

// The first rank's terms, against which every rank holds its own.
struct reference {
  int rank = 0;
  short_text<160> identity;
  short_text<48> operation;
  std::array<std::uint64_t, 3> values{};

  void merge(const reference& other) {
    if (other.rank < rank) *this = other;
  }
};

// One fault can cause others, so the plainest is reported: that of the lowest such rank.
enum class evidence { none, suspicion, difference, bad_input };

struct complaint {
  evidence weight = evidence::none;
  int rank = 0;
  short_text<504> cause;

  void merge(const complaint& other) {
    if (other.weight > weight || (other.weight == weight && other.rank < rank)) *this = other;
  }
};

reference reference_of(const job& work, int rank) {
  const auto& values = work.agreed.values;
  return {rank,
          short_text<160>{work.owner->identity},
          short_text<48>{work.agreed.operation.text},
          {values[0].value, values[1].value, values[2].value}};
}

std::string difference(const job& work, const reference& first) {
  const auto differs = [](const std::string& what, const std::string& here, const std::string& there) {
    return what + " differs between ranks: " + here + " here, but " + there + " on rank 0";
  };
  const reference own = reference_of(work, 0);
  if (own.identity.letters != first.identity.letters) {
    return differs("the algorithm", own.identity.str(), first.identity.str());
  }
  if (own.operation.letters != first.operation.letters) {
    return differs("the call", own.operation.str(), first.operation.str());
  }
  for (std::size_t i = 0; i < own.values.size(); ++i) {
    if (own.values[i] == first.values[i] || work.agreed.values[i].name == nullptr) continue;
    const auto text = [](std::uint64_t value) { return std::to_string(static_cast<std::int64_t>(value)); };
    return differs(std::string{"the "} + work.agreed.values[i].name, text(own.values[i]),
                   text(first.values[i]));
  }
  return {};
}

complaint complaint_of(const job& work, const reference& first, const post& call, int rank) {
  if (!call.cause.empty()) return {evidence::bad_input, rank, short_text<504>{call.cause}};
  if (const std::string found = difference(work, first); !found.empty()) {
    return {evidence::difference, rank, short_text<504>{found}};
  }
  if (!call.suspicion.empty()) return {evidence::suspicion, rank, short_text<504>{call.suspicion}};
  return {evidence::none, rank, short_text<504>{"the ranks disagree about this call"}};
}

void report(job& work, post& call, int rank, const std::string& cause) {
  work.error =
      std::string{"herald: "} + work.agreed.operation.text + ": rank " + std::to_string(rank) + ": " + cause;
  call.cause.clear();
  call.suspicion.clear();
}

}  // namespace

task engine::explain(job& work) {
  stalls.stand_down();
  link.sent = &work.owner->tally;
  reference first = reference_of(work, link.rank);
  allreduce<reference> spread;
  co_await spread.run(control, first);

  complaint worst = complaint_of(work, first, call, link.rank);
  allreduce<complaint> choose;
  co_await choose.run(control, worst);
  report(work, call, worst.rank, worst.cause.str());
}

[[gnu::noinline]] task engine::refuse(job& work, router& used, bool global) {
  if (global) {
    co_await explain(work);
    co_return;
  }
  // Ranks further away know of no fault, and go on to send and receive.
  raw_inbox discarded;
  arrivals.place(call.incoming, 1, 1, discarded, nullptr);
  co_await move_rest(used);
  report(work, call, link.rank, std::string{call.cause});
}

}  // namespace herald::detail
