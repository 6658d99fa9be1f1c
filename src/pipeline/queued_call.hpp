#pragma once

#include <herald/detail/call.hpp>

#include "base/buffer.hpp"
#include "base/task.hpp"
#include "pipeline/notifier_state.hpp"

#include <memory>
#include <string>
#include <vector>

namespace herald::detail {

/// A non-blocking call.
struct queued_call : call_state {
  enum class phase { queued, running, finished };

  std::shared_ptr<notifier_state> notifier;  ///< Keeps `owner` alive.
  call input;
  task body;
  phase state = phase::queued;
  bool owns_input = false;
  bool abandoned = false;
  queued_call* next = nullptr;

  std::vector<int> senders;
  raw_inbox messages;

  buffer<int> own_receivers;
  buffer<std::size_t> own_offsets;
  byte_buffer own_values;
  std::string own_fault;
};

}  // namespace herald::detail
