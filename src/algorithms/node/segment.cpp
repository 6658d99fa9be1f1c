#include "algorithms/node/segment.hpp"

#include "base/verdict.hpp"
#include "mpi/allreduce.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <string>
#include <string_view>

namespace herald::detail {
namespace {

class descriptor {
 public:
  descriptor() = default;
  descriptor(const descriptor&) = delete;
  descriptor& operator=(const descriptor&) = delete;
  ~descriptor() {
    if (number >= 0) close(number);
  }

  int number = -1;
};

// How the others find the file that a node's first rank holds open.
struct address {
  pid_t process = 0;
  int file = 0;
  dev_t device = 0;
  ino_t inode = 0;

  void merge(const address& other) {
    if (other.process != 0) *this = other;
  }
};

bool sharing_allowed() {
  const char* setting = std::getenv("HERALD_SHARED_MEMORY");
  return setting == nullptr || std::string_view{setting} != "0";
}

address create(descriptor& file, std::size_t size) {
  file.number = memfd_create("herald", MFD_CLOEXEC);
  struct stat facts{};
  const bool made = file.number >= 0 && fchmod(file.number, S_IRUSR | S_IWUSR) == 0 &&
                    ftruncate(file.number, static_cast<off_t>(size)) == 0 && fstat(file.number, &facts) == 0;
  return made ? address{getpid(), file.number, facts.st_dev, facts.st_ino} : address{};
}

segment attach(const address& where, std::size_t size) {
  // In another container the same numbers could name somebody else's file, which must not be opened.
  const std::string path = "/proc/" + std::to_string(where.process) + "/fd/" + std::to_string(where.file);
  struct stat facts{};
  if (stat(path.c_str(), &facts) != 0 || facts.st_dev != where.device || facts.st_ino != where.inode)
    return {};
  descriptor file;
  file.number = open(path.c_str(), O_RDWR | O_CLOEXEC);
  if (file.number < 0) return {};
  void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file.number, 0);
  return memory == MAP_FAILED ? segment{} : segment{static_cast<std::byte*>(memory), unmap{size}};
}

}  // namespace

void unmap::operator()(std::byte* memory) const noexcept { munmap(memory, size); }

task share_memory(const group& all, const group& node, std::size_t size, segment& memory, bool& shared) {
  // The simulator charges nothing for memory accesses, so there the node stage is timed as messages.
  shared = false;
  if (simulated) co_return;

  const bool wanted = sharing_allowed();
  descriptor original;  // Stays open until everyone has attached.
  if (node.size > 1) {
    address where = wanted && node.rank == 0 ? create(original, size) : address{};
    allreduce<address> announcement;
    co_await announcement.run(node, where);
    if (wanted) memory = attach(where, size);
  }

  verdict outcome;
  if (node.size > 1 && !memory) outcome.set(verdict::fault);
  allreduce<verdict> agreement;
  co_await agreement.run(all, outcome);
  shared = !outcome.has(verdict::fault);
  if (!shared) memory.reset();
}

}  // namespace herald::detail
