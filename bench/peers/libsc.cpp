// libsc finds the senders, and payloads follow point-to-point.

#include "peers/peer.hpp"

#include <sc_notify.h>

namespace herald::bench {
namespace {

using notify_function = int (*)(int* receivers, int count, int* senders, int* sender_count, MPI_Comm comm);

class sc_peer final : public peer {
 public:
  sc_peer(const std::string& name, MPI_Comm communicator, notify_function notify, std::string remark)
      : peer{name, communicator}, notify_{notify}, remark_{std::move(remark)} {}

  static std::string library() { return std::string{"libsc "} + SC_VERSION; }
  std::string description() const override { return library() + remark_; }
  std::optional<std::size_t> inline_bytes() const override { return 0; }

  void exchange(const request& in, response& out) override {
    if (in.asked.kind != api::notify) return notify_then_receive(in, out);
    int count = 0;
    // libsc only reads the receivers.
    notify_(const_cast<int*>(in.receivers.data()), static_cast<int>(in.receivers.size()), senders_.data(),
            &count, comm);
    out.senders.assign(senders_.begin(), senders_.begin() + count);
  }

 private:
  notify_function notify_;
  std::string remark_;
  std::vector<int> senders_ = std::vector<int>(ranks);
};

#ifdef HERALD_WITH_LIBSC_NARY
// Back to back, the tree's wildcard receives take the next call's messages.
int nary_then_barrier(int* receivers, int count, int* senders, int* sender_count, MPI_Comm comm) {
  sc_notify_nary_ntop = sc_notify_nary_nint = sc_notify_nary_nbot = 4;
  const int status = sc_notify_nary(receivers, count, senders, sender_count, comm);
  MPI_Barrier(comm);
  return status;
}
#endif

}  // namespace

void add_libsc_peers(std::vector<peer_entry>& peers) {
  peers.push_back(entry_for<sc_peer>("libsc-allgather", &sc_notify_allgather, ""));
  peers.push_back(entry_for<sc_peer>("libsc-binary", &sc_notify, ""));
#ifdef HERALD_WITH_LIBSC_NARY
  peers.push_back(
      entry_for<sc_peer>("libsc-nary", &nary_then_barrier, ", 4-ary, with the barrier that it needs"));
#endif
}

}  // namespace herald::bench
