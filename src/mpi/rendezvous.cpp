#include "mpi/rendezvous.hpp"

#include <iterator>

namespace herald::detail {

[[gnu::noinline]] void rendezvous::isend_remote(const send_list& list) {
  for (const auto& item : list) {
    if (item.peer == all_.rank || goes_through_node(item.peer)) continue;
    lent = true;
    for_each_chunk(item.data, item.size, all_.comm.chunk_bytes, [&](const std::byte* data, std::size_t size) {
      sending_.isend(all_, item.peer, data_tag_, data, size);
    });
  }
}

void rendezvous::start_sends() {
  if (sends.empty() && large_sends.empty()) return;
  deferred_ = !may_lend;
  if (deferred_) return;
  all_.comm.stage();
  isend_remote(sends);
  isend_remote(large_sends);
  all_.comm.mpi_is_busy = lent;
}

void rendezvous::allow_lending() {
  may_lend = true;
  if (deferred_) start_sends();
}

task rendezvous::receive(bool with_node) {
  all_.comm.stage();
  for (const auto& item : receives) {
    if (goes_through_node(item.peer)) continue;
    all_.comm.mpi_is_busy = true;
    for_each_chunk(item.data, item.size, all_.comm.chunk_bytes, [&](std::byte* data, std::size_t size) {
      receiving_.irecv(all_, item.peer, data_tag_, data, size);
    });
  }
  if (!with_node || node == nullptr) return receiving_.wait_all(all_.comm);
  lent |= !sends.empty();
  return then(node->move(*this), [this] { return receiving_.wait_all(all_.comm); });
}

void rendezvous::go_on_to_large(const receive_list& large_receives) {
  clear();
  const auto is_own = [this](const auto& item) { return item.peer == all_.rank; };
  std::ranges::remove_copy_if(large_sends, std::back_inserter(sends), is_own);
  auto own = std::ranges::find_if(large_sends, is_own);
  for (const auto& item : large_receives) {
    is_own(item) ? copy_bytes(item.data, (own++)->data, item.size) : receives.push_back(item);
  }
}

task rendezvous::wait_sends() {
  all_.comm.mpi_is_busy = false;
  return sending_.wait_all(all_.comm);
}

// By probing, since the ranks may disagree about the size of a chunk.
task rendezvous::discard(int source, std::size_t bytes) {
  while (bytes > 0) {
    const probed_message found = iprobe(all_, source, data_tag_);
    if (found) {
      receiving_.irecv(all_, source, data_tag_, discarded_.reset(found.size), found.size);
      co_await receiving_.wait_all(all_.comm);
      bytes -= found.size;
    } else {
      co_await all_.comm.pause();
    }
  }
  discarded_.release();
}

bool rendezvous::discard_any() {
  for (const tag use : {tag::rendezvous, tag::trusted_rendezvous}) {
    while (const probed_message found = iprobe(all_, MPI_ANY_SOURCE, use)) {
      check(MPI_Recv(discarded_.reset(found.size), static_cast<int>(found.size), MPI_BYTE, found.source,
                     all_.tag_for(use), all_.comm.handle, MPI_STATUS_IGNORE),
            "MPI_Recv");
      discarded_.release();
    }
  }
  return sending_.test_all(all_.comm);
}

}  // namespace herald::detail
