#pragma once

#include <fmt/core.h>

#include <chrono>
#include <cstdio>
#include <memory>
#include <string>

namespace herald::bench {

/// One line that says what is running. It goes to the controlling terminal, if there is one, and so never
/// into a log: under a launcher, the standard streams do not tell where they end.
class progress_line {
 public:
  void show(const std::string& text) {
    // The pause also lets the launcher pass on what was printed before.
    if (terminal_ == nullptr || clock::now() - last_write_ < std::chrono::milliseconds{250}) return;
    write(text);
  }

  void clear() {
    if (shown_) write("");
    last_write_ = clock::now();
  }

 private:
  using clock = std::chrono::steady_clock;

  void write(const std::string& text) {
    std::fputs(fmt::format("\r\033[K{:.78}\r", text).c_str(), terminal_.get());
    std::fflush(terminal_.get());
    shown_ = !text.empty();
    last_write_ = clock::now();
  }

  std::unique_ptr<std::FILE, int (*)(std::FILE*)> terminal_{std::fopen("/dev/tty", "r+"), std::fclose};
  clock::time_point last_write_;
  bool shown_ = false;
};

}  // namespace herald::bench
