// Runs the random programs, and fails every allocation that is made inside a collective call. At each one the
// process forks: the parent gets its memory and goes on, and the child gets the bad_alloc. The child must end
// the job with the cause, or go on to tell the other ranks. It must never leave the call with the bad_alloc,
// since the others would wait for it.

#include "step.hpp"

#include <execinfo.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <new>
#include <string_view>

namespace {

enum verdict { aborted = 100, went_on, threw, crashed };

thread_local bool armed = false;
bool in_child = false;
std::size_t aborts = 0;
std::size_t faults = 0;

struct mapping {
  std::uintptr_t begin;
  std::uintptr_t end;
};
std::array<mapping, 4096> shared_mappings;
std::size_t shared_count = 0;

// A write to shared memory is the child's first word to another rank, and its end. A destructor that writes
// there while the exception unwinds gets a private page instead.
void on_fault(int /*signal*/, siginfo_t* fault, void* /*context*/) {
  const auto address = reinterpret_cast<std::uintptr_t>(fault->si_addr);
  const auto holds = [address](const mapping& one) { return one.begin <= address && address < one.end; };
  if (std::none_of(shared_mappings.begin(), shared_mappings.begin() + shared_count, holds)) _exit(crashed);
  if (std::uncaught_exceptions() == 0) _exit(went_on);
  const auto size = static_cast<std::size_t>(getpagesize());
  char* page = static_cast<char*>(fault->si_addr) - address % size;
  void* copy = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  std::memcpy(copy, page, size);
  mremap(copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, page);
}

// MPI's shared memory and herald's are the child's only ways to the other ranks.
void isolate_child(int report) {
  in_child = true;
  dup2(report, STDERR_FILENO);
  std::FILE* maps = std::fopen("/proc/self/maps", "r");
  mapping one{};
  std::array<char, 5> rights{};
  while (std::fscanf(maps, "%lx-%lx %4s%*[^\n]", &one.begin, &one.end, rights.data()) == 3) {
    if (std::string_view{rights.data()} == "rw-s") shared_mappings.at(shared_count++) = one;
  }
  std::fclose(maps);
  for (const mapping& each : std::span{shared_mappings}.first(shared_count)) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    mprotect(reinterpret_cast<void*>(each.begin), each.end - each.begin, PROT_READ);
  }
  struct sigaction action{};
  action.sa_sigaction = on_fault;
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGSEGV, &action, nullptr);

  // A child that only waits has gone on too.
  std::signal(SIGALRM, [](int) { _exit(went_on); });
  alarm(1);
}

void judge(pid_t child, int report) {
  int status = 0;
  waitpid(child, &status, 0);
  std::array<char, 1000> text{};
  const std::string_view said{text.data(),
                              static_cast<std::size_t>(pread(report, text.data(), text.size() - 1, 0))};
  const int ending = WIFEXITED(status) ? WEXITSTATUS(status) : crashed;
  if (ending == went_on) return;
  const auto says = [&](const char* words) { return said.find(words) != std::string_view::npos; };
  if (ending == aborted && said.starts_with("herald: ") &&
      (says("out of memory") || says("callback threw: std::bad_alloc"))) {
    ++aborts;
    return;
  }
  std::array<void*, 24> frames{};
  backtrace_symbols_fd(frames.data(), backtrace(frames.data(), frames.size()), STDERR_FILENO);
  const char* const fault = ending == threw     ? "throws on this rank alone"
                            : ending == aborted ? "ends the job without naming the cause"
                                                : "crashes";
  std::fprintf(stderr, "When the allocation above fails, the call %s. %s\n", fault, text.data());
  ++faults;
}

void fail_in_a_child() {
  armed = false;
  const int report = memfd_create("report", 0);
  const pid_t child = fork();
  test::api::expect(report >= 0 && child >= 0, "no child process");
  if (child == 0) {
    isolate_child(report);
    throw std::bad_alloc{};
  }
  judge(child, report);
  close(report);
  armed = true;
}

void leave_call(const std::exception_ptr& thrown) {
  armed = false;
  if (in_child) _exit(thrown ? threw : went_on);
}

}  // namespace

extern "C" int MPI_Abort(MPI_Comm comm, int status) {
  if (in_child) _exit(aborted);
  return PMPI_Abort(comm, status);
}

// The other forms of new and delete call these.
void* operator new(std::size_t size, std::align_val_t alignment) {
  if (armed) fail_in_a_child();
  void* memory = nullptr;
  if (posix_memalign(&memory, std::max(static_cast<std::size_t>(alignment), sizeof(void*)), size) != 0) {
    throw std::bad_alloc{};
  }
  return memory;
}
void* operator new(std::size_t size) {
  return operator new(size, std::align_val_t{alignof(std::max_align_t)});
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }
void operator delete(void* memory, std::align_val_t) noexcept { std::free(memory); }

int main(int argc, char** argv) {
  const int status =
      test::api::run_programs(argc, argv, {.enter = [] { armed = true; }, .leave = leave_call});
  std::printf("%zu failed allocations ended the job with their cause, and %zu ended wrongly\n", aborts,
              faults);
  return status != 0 ? status : aborts == 0 || faults > 0;
}
