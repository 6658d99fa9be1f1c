#include <herald/request_reply.hpp>

#include "base/buffer.hpp"
#include "base/fail.hpp"
#include "base/grouping.hpp"
#include "helpers/thrown.hpp"
#include "pipeline/inbox_storage.hpp"

#include <numeric>

namespace herald::detail {
namespace {

/// The memory of one `request_reply`. Between calls it lies in the cache, so a handler that makes requests of
/// its own on another communicator gets another.
struct reply_workspace {
  std::unique_ptr<reply_vectors> vectors;
  raw_inbox requests;
  buffer<std::span<const std::byte>> replies;
  grouping by_replier;
  std::vector<grouping::group> runs;
  std::vector<int> repliers;
  buffer<std::size_t> request_of_arrival;
  raw_inbox by_sender;

  static void free(const memory_block& block) { delete reinterpret_cast<reply_workspace*>(block.data); }

  static std::unique_ptr<reply_workspace> take(const replier& handler) {
    const memory_block cached = take_from_cache({.free = free, .type = handler.type}, cache_budget);
    if (cached.data != nullptr)
      return std::unique_ptr<reply_workspace>{reinterpret_cast<reply_workspace*>(cached.data)};
    auto made = std::make_unique<reply_workspace>();
    made->vectors = handler.make();
    return made;
  }

  static void give_back(std::unique_ptr<reply_workspace> used, const replier& handler) {
    inbox_storage::trim(used->requests);
    inbox_storage::trim(used->by_sender);
    used->replies.release();
    used->by_replier.release();
    used->request_of_arrival.release();
    const std::size_t bytes = used->vectors->bytes + 4 * least_cached_bytes;  // With its small blocks.
    give_to_cache({reinterpret_cast<std::byte*>(used.release()), bytes, 1, free, handler.type});
  }

  // Replies can come out replier by replier, in any order of repliers. That is the order of the requests,
  // unless requests to one rank lie apart.
  void list_repliers(std::span<const int> asked, int ranks) {
    by_replier.assign(asked, ranks);
    runs.assign(by_replier.groups().begin(), by_replier.groups().end());
    if (by_replier.contiguous()) std::ranges::sort(runs, {}, &grouping::group::first);
    repliers.clear();
    for (const grouping::group& run : runs) repliers.push_back(run.owner);
  }

  void restore_order(const replier& handler, raw_inbox& out) {
    const std::size_t count = by_replier.size();
    by_replier.list_items(request_of_arrival.reset(count));
    out.reset(count, by_sender.values().size(), handler.alignment);
    const std::span<const std::size_t> from = by_sender.offsets();
    const std::span<std::size_t> to = out.offsets();
    to[0] = 0;
    for (std::size_t k = 0; k < count; ++k) {
      out.senders()[request_of_arrival[k]] = by_sender.senders()[k];
      to[request_of_arrival[k] + 1] = from[k + 1] - from[k];
    }
    std::partial_sum(to.begin(), to.end(), to.begin());

    const std::size_t size = handler.element_size;
    for (std::size_t k = 0; k < count; ++k) {
      copy_bytes(out.values().data() + to[request_of_arrival[k]] * size,
                 by_sender.values().data() + from[k] * size, (from[k + 1] - from[k]) * size);
    }
  }
};

// Returns what the handler threw, after making the way back fail on every rank.
std::exception_ptr ask_and_answer(notifier& n, call requests, const replier& handler, raw_inbox& out) {
  std::unique_ptr<reply_workspace> work = reply_workspace::take(handler);
  const collective_arguments there{"request_reply", {{{"element size", requests.element_size}}}};
  requests.arguments = &there;
  run(n, requests, {.messages = &work->requests});
  work->list_repliers(requests.receivers, n.size());

  std::exception_ptr thrown;
  std::string fault;
  work->replies.reset(work->requests.size());
  try {
    handler.answer(handler.handler, work->requests, *work->vectors, work->replies.data());
  } catch (...) {
    thrown = std::current_exception();
    fault = describe_thrown("its request handler");
  }

  const std::span<const int> repliers = work->repliers;
  const collective_arguments back{"request_reply", {{{"element size of the replies", handler.element_size}}}};
  const bool in_order = work->by_replier.contiguous();
  try {
    run(n,
        {.kind = call_kind::payloadv,
         .receivers = work->requests.senders(),
         .element_size = handler.element_size,
         .alignment = handler.alignment,
         .fault = fault,
         .known_senders = &repliers,
         .arguments = &back,
         .pieces = work->replies},
        {.messages = in_order ? &out : &work->by_sender});
  } catch (const error&) {
    if (thrown) return thrown;
    throw;
  }
  if (!in_order) work->restore_order(handler, out);
  reply_workspace::give_back(std::move(work), handler);
  return {};
}

}  // namespace

void request_reply(notifier& n, call requests, const replier& handler, raw_inbox& out) {
  const std::exception_ptr thrown =
      collectively("request_reply", [&] { return ask_and_answer(n, requests, handler, out); });
  if (thrown) std::rethrow_exception(thrown);
}

}  // namespace herald::detail
