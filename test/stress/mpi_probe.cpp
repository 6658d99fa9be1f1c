#include "mpi_probe.hpp"

#include <algorithm>

namespace {

stress::mpi_record record;

void note_send(int count, MPI_Datatype type, int to, int tag) {
  int size = 0;
  PMPI_Type_size(type, &size);
  record.longest_send = std::max(record.longest_send, static_cast<std::size_t>(count) * size);
  if (record.is_recording) record.sends.push_back({to, static_cast<std::size_t>(count) * size});
  record.largest_tag = std::max(record.largest_tag, tag);
}

int note_communicator(int status, const MPI_Comm* made) {
  if (*made != MPI_COMM_NULL) ++record.communicators;
  return status;
}

int note_window(int status, MPI_Comm comm, MPI_Win* made) {
  if (status != MPI_SUCCESS) return status;
  record.made_windows.push_back(*made);
  if (!record.refuse_windows) {
    ++record.windows;
    return status;
  }
  *made = MPI_WIN_NULL;
  PMPI_Comm_call_errhandler(comm, MPI_ERR_WIN);
  return MPI_ERR_WIN;
}

}  // namespace

stress::mpi_probe::mpi_probe() { record = {.is_recording = true}; }
stress::mpi_probe::~mpi_probe() { record = {}; }
stress::mpi_record* stress::mpi_probe::operator->() const { return &record; }

// Each MPI's header names these parameters in its own way.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

int MPI_Comm_get_attr(MPI_Comm comm, int key, void* value, int* found) {
  if (key != MPI_TAG_UB || record.tag_limit == INT_MAX) return PMPI_Comm_get_attr(comm, key, value, found);
  *static_cast<int**>(value) = &record.tag_limit;
  *found = 1;
  return MPI_SUCCESS;
}

int MPI_Send(const void* data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm) {
  note_send(count, type, to, tag);
  return PMPI_Send(data, count, type, to, tag, comm);
}

int MPI_Isend(const void* data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
              MPI_Request* request) {
  note_send(count, type, to, tag);
  return record.refuse_sends ? MPI_ERR_OTHER : PMPI_Isend(data, count, type, to, tag, comm, request);
}

int MPI_Issend(const void* data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
               MPI_Request* request) {
  note_send(count, type, to, tag);
  return PMPI_Issend(data, count, type, to, tag, comm, request);
}

int MPI_Ibarrier(MPI_Comm comm, MPI_Request* request) {
  ++record.library_collectives;
  return PMPI_Ibarrier(comm, request);
}

int MPI_Iallreduce(const void* in, void* out, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm,
                   MPI_Request* request) {
  ++record.library_collectives;
  return PMPI_Iallreduce(in, out, count, type, op, comm, request);
}

int MPI_Iallgather(const void* in, int count, MPI_Datatype type, void* out, int out_count,
                   MPI_Datatype out_type, MPI_Comm comm, MPI_Request* request) {
  ++record.library_collectives;
  return PMPI_Iallgather(in, count, type, out, out_count, out_type, comm, request);
}

int MPI_Ialltoall(const void* in, int count, MPI_Datatype type, void* out, int out_count,
                  MPI_Datatype out_type, MPI_Comm comm, MPI_Request* request) {
  ++record.library_collectives;
  return PMPI_Ialltoall(in, count, type, out, out_count, out_type, comm, request);
}

int MPI_Ireduce_scatter_block(const void* in, void* out, int count, MPI_Datatype type, MPI_Op op,
                              MPI_Comm comm, MPI_Request* request) {
  ++record.library_collectives;
  return PMPI_Ireduce_scatter_block(in, out, count, type, op, comm, request);
}

int MPI_Comm_create(MPI_Comm comm, MPI_Group ranks, MPI_Comm* made) {
  return note_communicator(PMPI_Comm_create(comm, ranks, made), made);
}

int MPI_Comm_dup(MPI_Comm comm, MPI_Comm* made) { return note_communicator(PMPI_Comm_dup(comm, made), made); }

int MPI_Comm_split(MPI_Comm comm, int colour, int key, MPI_Comm* made) {
  return note_communicator(PMPI_Comm_split(comm, colour, key, made), made);
}

int MPI_Comm_split_type(MPI_Comm comm, int type, int key, MPI_Info info, MPI_Comm* made) {
  return note_communicator(PMPI_Comm_split_type(comm, type, key, info, made), made);
}

int MPI_Comm_free(MPI_Comm* comm) {
  --record.communicators;
  return PMPI_Comm_free(comm);
}

int MPI_Win_create(void* base, MPI_Aint size, int unit, MPI_Info info, MPI_Comm comm, MPI_Win* made) {
  return note_window(PMPI_Win_create(base, size, unit, info, comm, made), comm, made);
}

int MPI_Win_allocate(MPI_Aint size, int unit, MPI_Info info, MPI_Comm comm, void* base, MPI_Win* made) {
  return note_window(PMPI_Win_allocate(size, unit, info, comm, base, made), comm, made);
}

int MPI_Win_allocate_shared(MPI_Aint size, int unit, MPI_Info info, MPI_Comm comm, void* base,
                            MPI_Win* made) {
  return note_window(PMPI_Win_allocate_shared(size, unit, info, comm, base, made), comm, made);
}

int MPI_Win_free(MPI_Win* window) {
  --record.windows;
  return PMPI_Win_free(window);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
