#pragma once

#include "algorithms/router.hpp"
#include "base/records.hpp"

namespace herald::detail {

/// A router whose records travel in frames. It can also be one stage of another, on part of the ranks.
class forwarder : public router {
 public:
  static constexpr std::size_t eager_bytes = 4000;  ///< Above it, Open MPI adds a handshake within a node.

  explicit forwarder(group members, std::size_t inline_bytes = eager_bytes)
      : router{std::move(members)}, inline_bytes_{inline_bytes} {}

  task route(post& call) override;

  /// Takes each record in `call.mail`, held or loose, to the member that its `via` names, and merges the
  /// verdicts.
  virtual task forward(post& call) = 0;

  /// The same, on a rank that no record is for and that needs no verdict. It may thus not have to wait.
  virtual task hand_in(post& call) { return forward(call); }

 private:
  std::size_t inline_bytes_;
};

/// Moves each record into the frame for `next_hop(record)`, or holds it if that is `self`.
template <class NextHop>
void sort_out(mailer& mail, int self, NextHop next_hop) {
  keep_records(mail.held, [&](const record& label) {
    const int hop = next_hop(label);
    if (hop != self) append(mail.frame(hop), &label, wire_size(label));
    return hop == self;
  });
  for (const auto& [label, content] : std::exchange(mail.loose, {})) {
    const int hop = next_hop(label);
    append_record(hop == self ? mail.held : mail.frame(hop), label, content);
  }
}

/// The same, straight to each record's goal.
inline void sort_out(mailer& mail, int self) {
  sort_out(mail, self, [](const record& label) { return label.via; });
}

/// Appends all of a mailer's records to `list`.
void list_mail(mailer& mail, std::vector<parcel>& list);

}  // namespace herald::detail
