#include "node/inside.hpp"

#include "algorithms/records.hpp"

namespace herald::detail {

task inside_node::forward(post& call) {
  mailer& mail = call.mail;
  sort_out(mail, ranks.rank);
  frames_out_.clear();
  for (const auto& frame : mail.frames()) {
    const byte_buffer& records = mail.contents(frame);
    frames_out_.push_back({{.size = records.size(), .carried = true, .via = frame.peer}, records.data()});
  }

  frames_in_.clear();
  co_await stage_.exchange(frames_out_, frames_in_, call.agreed, verdict::overflow);

  std::size_t arriving = 0;
  for (const parcel& frame : frames_in_) arriving += frame.label.size;
  std::byte* place = extend(mail.held, arriving);
  overflow_.clear();
  for (const auto& [label, content] : frames_in_) {
    if (label.carried) {
      copy_bytes(place, content, label.size);
    } else {
      overflow_.receives.push_back({label.from, place, label.size});
    }
    place += label.size;
  }

  if (call.agreed.has(verdict::overflow)) {
    call.agreed.clear(verdict::overflow);
    for (const auto& [label, content] : frames_out_) {
      if (!label.carried) overflow_.sends.push_back({label.via, content, label.size});
    }
    co_await stage_.stream(overflow_);
  }
  mail.clear();
}

}  // namespace herald::detail
