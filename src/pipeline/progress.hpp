#pragma once

// What a waiting rank owes to others: progress on all else that it has in flight, and an end to waiting.

#include <chrono>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

namespace herald::detail {

/// Work in flight. It advances whenever any thread of the process waits inside herald, so that ranks may wait
/// for different things in different orders.
class background_work : public std::enable_shared_from_this<background_work> {
 public:
  background_work() = default;
  background_work(const background_work&) = delete;
  background_work& operator=(const background_work&) = delete;
  virtual ~background_work() = default;

  /// With `lock` held. From now until `advance_in_background` says false, the list keeps this object alive.
  void enlist() {
    if (!listed_) add_to_list();
  }

  /// Skips work whose lock is taken. True if any is left.
  static bool advance_all_but(const background_work* waiting);

  /// Guards everything that `advance_in_background` touches.
  std::mutex lock;

 protected:
  /// With `lock` held, on any thread. It never waits, and says whether work is left.
  virtual bool advance_in_background() = 0;

 private:
  void add_to_list();

  bool listed_ = false;
};

/// Ends the job when a wait has lasted too long.
class deadline {
 public:
  using seconds = std::chrono::duration<double>;

  /// HERALD_TIMEOUT, if it is set to a positive number.
  static std::optional<seconds> user_limit();

  /// The clock starts at the first `has_passed`.
  explicit deadline(std::optional<seconds> limit) : limit_{limit} {}

  bool has_passed();

  /// `missing` are the ranks that the wait is for, as far as they are known.
  [[noreturn]] void give_up(const char* operation, std::vector<int> missing,
                            const char* why = "HERALD_TIMEOUT") const;

 private:
  std::optional<seconds> limit_;
  bool started_ = false;
  std::chrono::steady_clock::time_point since_;
};

}  // namespace herald::detail
