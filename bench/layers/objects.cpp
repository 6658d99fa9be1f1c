// Maps of objects through `herald::exchange`, and through cereal with MPI_Alltoall and MPI_Alltoallv.

#include "layers/contest.hpp"

#if __has_include(<cereal/cereal.hpp>)
#include <herald/objects.hpp>

#include "layers/traffic.hpp"

#include <numeric>
#include <sstream>

namespace herald::bench::layers {
namespace {

struct field {
  std::string name;
  std::vector<value> values;

  bool operator==(const field&) const = default;
  void serialize(auto& archive) { archive(name, values); }
};

field as_field(std::span<const value> values) { return {"pressure", {values.begin(), values.end()}}; }

/// About as many bytes as the values have.
std::vector<std::string> as_strings(std::span<const value> values) {
  std::vector<std::string> strings;
  for (std::size_t i = 0; i < values.size(); i += 4)
    strings.push_back(std::to_string(values[i] >> values[i] % 32));
  return strings;
}

/// Keeps its streams and buffers, and copies nothing between them and MPI.
class cereal_by_hand {
 public:
  explicit cereal_by_hand(const notifier& n) : comm_{n.comm()} {
    for (auto* list : {&sent_counts_, &sent_starts_, &counts_, &starts_}) list->resize(n.size());
  }

  template <class Object>
  std::map<int, Object> operator()(const std::map<int, Object>& by_receiver) {
    std::ranges::fill(sent_counts_, 0);
    written_.seekp(0);
    int end = 0;
    for (const auto& [receiver, object] : by_receiver) {
      cereal::BinaryOutputArchive{written_}(object);
      sent_starts_[receiver] = std::exchange(end, static_cast<int>(written_.tellp()));
      sent_counts_[receiver] = end - sent_starts_[receiver];
    }
    MPI_Alltoall(sent_counts_.data(), 1, MPI_INT, counts_.data(), 1, MPI_INT, comm_);
    std::exclusive_scan(counts_.begin(), counts_.end(), starts_.begin(), 0);
    std::string arrived = std::move(to_read_).str();
    arrived.resize(starts_.back() + counts_.back());
    MPI_Alltoallv(written_.view().data(), sent_counts_.data(), sent_starts_.data(), MPI_BYTE, arrived.data(),
                  counts_.data(), starts_.data(), MPI_BYTE, comm_);
    to_read_.str(std::move(arrived));

    std::map<int, Object> by_sender;
    for (int sender = 0; sender < std::ssize(counts_); ++sender) {
      if (counts_[sender] != 0) cereal::BinaryInputArchive{to_read_}(by_sender[sender]);
    }
    return by_sender;
  }

 private:
  MPI_Comm comm_;
  std::vector<int> sent_counts_, sent_starts_, counts_, starts_;
  std::ostringstream written_;
  std::istringstream to_read_;
};

template <class Object>
void hold(const contest& rules, const char* pattern, Object (*make)(std::span<const value>)) {
  notifier n = rules.n;
  const traffic t{rules};
  std::array<std::map<int, Object>, rounds> sent;
  std::array<std::map<int, Object>, rounds> expected;
  for (std::size_t round = 0; round < rounds; ++round) {
    for (int m = 0; m < t.messages; ++m)
      sent[round][t.receivers[round][m]] = make(std::span{t.values[round]}.subspan(t.offsets[m], t.width));
    for (const auto [from, values] : n.notify_payloadv(t.receivers[round], t.values[round], t.offsets))
      expected[round][from] = make(values);
  }

  const auto through = [&](auto deliver) {
    return [&, deliver](std::size_t round, bool verify) {
      const std::map<int, Object> arrived = deliver(sent[round]);
      return !verify || arrived == expected[round];
    };
  };
  cereal_by_hand by_hand{n};
  rules.hold(pattern,
             {{"exchange", false, through([&](const auto& map) { return herald::exchange(n, map); })},
              {"cereal and MPI", true, through(std::ref(by_hand))}});
}

}  // namespace

void objects_contest(const contest& rules) {
  hold(rules, "lists of strings", as_strings);
  hold(rules, "named arrays", as_field);
}

}  // namespace herald::bench::layers
#else
void herald::bench::layers::objects_contest(const contest& rules) {
  rules.hold("objects", {{"exchange", false, {}}, {"cereal and MPI", true, {}}});
}
#endif
