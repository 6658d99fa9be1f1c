#include "mpi/requests.hpp"

namespace herald::detail {

[[gnu::cold, gnu::noinline]] void requests::list_missing(std::vector<int>& missing) const {
  for (std::size_t i = first_unfinished_; i < handles_.size(); ++i) {
    int done = 0;
    check(MPI_Request_get_status(handles_[i], &done, MPI_STATUS_IGNORE), "MPI_Request_get_status");
    if (done == 0 && peers_[i] != MPI_ANY_SOURCE) missing.push_back(peers_[i]);
  }
}

probed_message iprobe(const group& ranks, int source, tag use) {
  int found = 0;
  int size = 0;
  MPI_Status status;
  check(MPI_Iprobe(source, ranks.tag_for(use), ranks.comm.handle, &found, &status), "MPI_Iprobe");
  if (found == 0) return {};
  check(MPI_Get_count(&status, MPI_BYTE, &size), "MPI_Get_count");
  return {status.MPI_SOURCE, static_cast<std::size_t>(size)};
}

}  // namespace herald::detail
