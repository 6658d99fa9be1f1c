// The file is mapped, so a call costs no system call, and the kernel keeps every record of a process that is
// killed.

#include "pipeline/recording.hpp"

#include <herald/error.hpp>

#include "base/fail.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <numeric>
#include <system_error>
#include <utility>
#include <vector>

namespace herald::detail {
namespace {

namespace file_format = recording_format;

// Seven bits a byte, lowest first; the top bit says that more follow.
constexpr std::size_t longest_number = 10;
void put_number(std::uint8_t*& next, std::uint64_t value) {
  for (; value >= 0x80; value >>= 7) *next++ = static_cast<std::uint8_t>(value | 0x80);
  *next++ = static_cast<std::uint8_t>(value);
}

std::size_t recording_limit() {
  constexpr std::size_t least = 1024;
  constexpr std::size_t most = std::size_t{1} << 30;
  std::size_t bytes = std::size_t{8} << 20;
  if (const char* setting = std::getenv("HERALD_RECORD_LIMIT"); setting != nullptr && *setting != '\0') {
    const std::string_view text = setting;
    const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), bytes);
    if (failure != std::errc{} || *end != '\0' || bytes < least || bytes > most) {
      throw error{"HERALD_RECORD_LIMIT must be a number of bytes from " + std::to_string(least) + " to " +
                  std::to_string(most)};
    }
  }
  // Growing past `ulimit -f` would kill the process.
  rlimit allowed{};
  if (getrlimit(RLIMIT_FSIZE, &allowed) == 0) bytes = std::min<rlim_t>(bytes, allowed.rlim_cur);
  if (bytes < least) throw error{"the limit on the size of files leaves no room"};
  return bytes;
}

// This process's file, which all communicators and threads share. Its functions need `lock`.
class recording_file {
 public:
  bool is_open() const { return start_ != nullptr; }

  void create(const std::string& folder, int rank, int ranks) {
    limit_ = recording_limit();
    path_ = file_format::file_of(folder, rank);
    const auto refuse = [&](int cause) {
      remove();
      if (cause == EEXIST) throw error{"it holds an earlier recording; remove that, or name another path"};
      throw error{"cannot write " + path_ + ": " + std::generic_category().message(cause)};
    };
    if (mkdir(folder.c_str(), 0777) != 0 && errno != EEXIST) refuse(errno);
    file_ = open(path_.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file_ < 0) refuse(errno);
    if (const int cause = reserve(sizeof(file_format::header)); cause != 0) refuse(cause);
    void* const start = mmap(nullptr, limit_, PROT_READ | PROT_WRITE, MAP_SHARED, file_, 0);
    if (start == MAP_FAILED) refuse(errno);
    start_ = static_cast<std::uint8_t*>(start);
    head() = {{},
              file_format::version,
              static_cast<std::uint32_t>(rank),
              static_cast<std::uint32_t>(ranks),
              file_format::ending::whole,
              std::uint64_t{checksum_} << 32};
    std::ranges::copy(file_format::signature, head().signature_text.begin());
    writer_ = getpid();
  }

  /// Undoes `create`.
  void remove() {
    if (is_open()) munmap(start_, limit_);
    if (file_ >= 0) {
      close(file_);
      unlink(path_.c_str());
    }
    start_ = nullptr;
    file_ = -1;
    reserved_ = 0;
  }

  /// `write` puts at most `numbers` numbers at its argument, and returns their end.
  template <class Write>
  void append(std::size_t numbers, const Write& write) {
    if (head().end != file_format::ending::whole) return;
    const std::size_t needed = used_ + numbers * longest_number;
    if (needed > limit_)
      return stop(file_format::ending::at_limit,
                  "it has reached its limit of " + std::to_string(limit_) + " bytes (HERALD_RECORD_LIMIT)");
    if (needed > reserved_) {
      if (const int cause = reserve(needed); cause != 0)
        return stop(file_format::ending::disk_full, std::generic_category().message(cause));
    }
    std::uint8_t* const next = write(start_ + used_);
    checksum_ = file_format::checksum(checksum_, {start_ + used_, next});
    used_ = next - start_;
    // Release: the record is whole before the header counts it.
    std::atomic_ref{head().length_and_checksum}.store(
        std::uint64_t{checksum_} << 32 | (used_ - sizeof(file_format::header)), std::memory_order_release);
  }

  /// Gives back the unused end of the file. Later records reserve it again.
  void trim() {
    if (is_open() && writer_ == getpid() && ftruncate(file_, static_cast<off_t>(used_)) == 0)
      reserved_ = used_;
  }

  std::mutex lock;
  std::uint32_t communicators = 0;
  std::uint32_t ids_given = 0;
  int joining = 0;  ///< Threads whose communicators are about to enter the file.

 private:
  file_format::header& head() { return *reinterpret_cast<file_format::header*>(start_); }

  // A store to a page that the disk cannot hold would be a SIGBUS.
  int reserve(std::size_t bytes) {
    const std::size_t wanted = std::min(std::max<std::size_t>(2 * bytes, 4096), limit_);
    int cause = EINTR;
    while (cause == EINTR) cause = posix_fallocate(file_, 0, static_cast<off_t>(wanted));
    if (cause == 0) reserved_ = wanted;
    return cause;
  }

  void stop(file_format::ending why, const std::string& cause) {
    head().end = why;
    std::fprintf(stderr, "herald: %s records no further calls: %s\n", path_.c_str(), cause.c_str());
  }

  std::string path_;
  int file_ = -1;
  pid_t writer_ = 0;  // A forked child must leave the file alone.
  std::uint8_t* start_ = nullptr;
  std::size_t limit_ = 0;
  std::size_t reserved_ = 0;
  std::size_t used_ = sizeof(file_format::header);
  std::uint32_t checksum_ = file_format::empty_checksum;
};

// Never destroyed, since another static object's destructor may still make calls.
recording_file& own_recording_file() {
  static recording_file& file = *new recording_file;
  return file;
}

struct trim_at_exit {
  ~trim_at_exit() {
    recording_file& file = own_recording_file();
    if (const std::unique_lock guard{file.lock, std::try_to_lock}; guard.owns_lock()) file.trim();
  }
};

void require_success(int status) {
  if (status != MPI_SUCCESS) fail("MPI failed while the recording was set up");
}

struct recorded_ranks {
  std::vector<int> in_world;
  int own_rank = 0;
  int world_size = 0;
};

// Throws on this rank alone.
void find_in_world(MPI_Comm comm, recorded_ranks& ranks) {
  int has_world = 0;
  MPI_Initialized(&has_world);
  if (has_world == 0)
    throw error{"a recording numbers the ranks as MPI_COMM_WORLD does, so it needs MPI_Init"};
  MPI_Group members = MPI_GROUP_NULL;
  MPI_Group world = MPI_GROUP_NULL;
  require_success(MPI_Comm_size(MPI_COMM_WORLD, &ranks.world_size));
  require_success(MPI_Comm_group(comm, &members));
  require_success(MPI_Comm_group(MPI_COMM_WORLD, &world));
  std::vector<int> in_comm(ranks.in_world.size());
  std::iota(in_comm.begin(), in_comm.end(), 0);
  require_success(MPI_Group_translate_ranks(members, static_cast<int>(in_comm.size()), in_comm.data(), world,
                                            ranks.in_world.data()));
  MPI_Group_free(&members);
  MPI_Group_free(&world);
  if (std::ranges::count(ranks.in_world, MPI_UNDEFINED) != 0)
    throw error{"the communicator has ranks outside MPI_COMM_WORLD"};
}

// The fault of the lowest rank that has one.
std::string agree_on_fault(MPI_Comm comm, const recorded_ranks& ranks, std::string fault) {
  const int size = static_cast<int>(ranks.in_world.size());
  int first = fault.empty() ? size : ranks.own_rank;
  require_success(MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, comm));
  if (first == size) return {};
  int length = static_cast<int>(fault.size());
  require_success(MPI_Bcast(&length, 1, MPI_INT, first, comm));
  fault.resize(length);
  require_success(MPI_Bcast(fault.data(), length, MPI_CHAR, first, comm));
  return "herald: notifier: rank " + std::to_string(first) + ": " + fault;
}

// The first rank and the length of each run of consecutive ranks.
std::vector<int> runs_of(std::span<const int> ranks) {
  std::vector<int> runs;
  for (std::size_t i = 0; i < ranks.size(); ++i) {
    if (i == 0 || ranks[i] != ranks[i - 1] + 1) runs.insert(runs.end(), {ranks[i], 0});
    ++runs.back();
  }
  return runs;
}

}  // namespace

bool recording::is_wanted() {
  const char* path = std::getenv("HERALD_RECORD");
  return path != nullptr && *path != '\0';
}

recording::recording(MPI_Comm comm) {
  recorded_ranks ranks;
  int size = 0;
  require_success(MPI_Comm_rank(comm, &ranks.own_rank));
  require_success(MPI_Comm_size(comm, &size));
  ranks.in_world.resize(size);

  static const trim_at_exit trimmer;
  recording_file& file = own_recording_file();
  const char* const setting = std::getenv("HERALD_RECORD");
  const std::string path = setting == nullptr ? "" : setting;
  std::string fault;
  std::uint64_t id = 0;
  std::unique_lock guard{file.lock};
  ++file.joining;
  try {
    find_in_world(comm, ranks);
    if (!file.is_open()) file.create(path, ranks.in_world[ranks.own_rank], ranks.world_size);
    id = std::uint64_t{++file.ids_given} * ranks.world_size + ranks.in_world[0];
  } catch (const error& cause) {
    fault = "HERALD_RECORD=" + path + ": " + cause.what();
  }
  guard.unlock();
  fault = agree_on_fault(comm, ranks, fault);
  require_success(MPI_Bcast(&id, 1, MPI_UINT64_T, 0, comm));

  guard.lock();
  --file.joining;
  if (!fault.empty()) {
    // An earlier recording of fewer ranks must not gain a file.
    if (file.communicators == 0 && file.joining == 0) file.remove();
    throw error{fault};
  }
  number_ = file.communicators++;
  const std::vector<int> runs = runs_of(ranks.in_world);
  file.append(3 + runs.size(), [&](std::uint8_t* next) {
    put_number(next, static_cast<std::uint64_t>(file_format::kind::communicator));
    put_number(next, id);
    put_number(next, runs.size() / 2);
    for (const int number : runs) put_number(next, number);
    return next;
  });
}

// `message_at(i)` gives a receiver and its bytes.
template <class MessageAt>
void recording::add(file_format::kind what, std::size_t payload_bytes, std::size_t messages,
                    const MessageAt& message_at) const {
  using file_format::kind;
  if (what == kind::bad_input) messages = 0;
  const bool has_lengths = what != kind::notify && what != kind::payload;
  recording_file& file = own_recording_file();
  const std::scoped_lock guard{file.lock};
  file.append(4 + 2 * messages, [&](std::uint8_t* next) {
    put_number(next, static_cast<std::uint64_t>(what));
    put_number(next, number_);
    if (what == kind::payload) put_number(next, payload_bytes);
    put_number(next, messages);
    for (std::size_t i = 0; i < messages; ++i) {
      const auto [receiver, bytes] = message_at(i);
      put_number(next, receiver);
      if (has_lengths) put_number(next, bytes);
    }
    return next;
  });
}

[[gnu::noinline]] void recording::add_call(const call& input, bool is_bad) const {
  using file_format::kind;
  constexpr std::array by_call_kind{kind::notify, kind::payload, kind::payloadv};
  const kind what = input.known_senders != nullptr ? kind::known_senders
                                                   : by_call_kind[static_cast<std::size_t>(input.kind)];
  add(is_bad ? kind::bad_input : what, input.width * input.element_size, input.receivers.size(),
      [&](std::size_t i) {
        if (!input.pieces.empty()) return std::pair{input.receivers[i], input.pieces[i].size()};
        const std::size_t count =
            input.kind == call_kind::payloadv ? input.offsets[i + 1] - input.offsets[i] : input.width;
        return std::pair{input.receivers[i], count * input.element_size};
      });
}

[[gnu::noinline]] void recording::add_step(const transfers& blocks, bool is_bad) const {
  add(is_bad ? file_format::kind::bad_input : file_format::kind::collective_step, 0, blocks.sends.size(),
      [&](std::size_t i) { return std::pair{blocks.sends[i].peer, blocks.sends[i].size}; });
}

}  // namespace herald::detail
