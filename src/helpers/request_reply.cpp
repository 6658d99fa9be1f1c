#include <herald/request_reply.hpp>

#include <algorithm>
#include <iterator>
#include <numeric>
#include <string>

namespace herald::detail {

namespace {

/// Takes part in the way back only to make it fail on every rank, then rethrows what the handler threw.
[[noreturn]] void spread(const std::exception_ptr& failure, notifier& n, call replies) {
  std::string cause = "its request handler threw";
  try {
    std::rethrow_exception(failure);
  } catch (const std::exception& thrown) {
    cause += std::string{": "} + thrown.what();
  } catch (...) {
    cause += " something other than a std::exception";
  }

  const std::vector<std::span<const std::byte>> no_replies(replies.receivers.size());
  replies.pieces = no_replies;
  replies.fault = cause;
  try {
    raw_inbox unused;
    detail::run(n, replies, {.messages = &unused});
  } catch (const error&) {  // NOLINT(bugprone-empty-catch): the handler's own exception says more.
  }
  std::rethrow_exception(failure);
}

}  // namespace

void reply_path::deliver(notifier& n, std::span<const int> asked, call replies,
                         const std::exception_ptr& failure, raw_inbox& out) {
  // Replies come out replier by replier, in any order of repliers. That can be request order unless
  // requests to one rank lie apart.
  repliers_.clear();
  std::unique_copy(asked.begin(), asked.end(), std::back_inserter(repliers_));
  ascending_ = repliers_;
  std::ranges::sort(ascending_);
  ascending_.erase(std::unique(ascending_.begin(), ascending_.end()), ascending_.end());
  const bool in_order = ascending_.size() == repliers_.size();

  const std::span<const int> known_senders = in_order ? repliers_ : ascending_;
  replies.known_senders = &known_senders;
  const terms agreed{"request_reply", {{{"element size of the replies", replies.element_size}}}};
  replies.agreed = &agreed;

  if (failure) spread(failure, n, replies);
  detail::run(n, replies, {.messages = in_order ? &out : &by_sender_});
  if (!in_order) restore_order(asked, replies, out);
}

void reply_path::restore_order(std::span<const int> asked, const call& replies, raw_inbox& out) {
  // order_[k].second is the request that the k-th arrival answers.
  order_.clear();
  for (std::size_t i = 0; i < asked.size(); ++i) order_.emplace_back(asked[i], i);
  std::ranges::sort(order_);

  out.reset(order_.size(), by_sender_.values().size(), replies.alignment);
  const std::span<const std::size_t> from = by_sender_.offsets();
  const std::span<std::size_t> to = out.offsets();
  to[0] = 0;
  for (std::size_t k = 0; k < order_.size(); ++k) {
    const auto [replier, request] = order_[k];
    out.senders()[request] = replier;
    to[request + 1] = from[k + 1] - from[k];
  }
  std::partial_sum(to.begin(), to.end(), to.begin());

  const std::size_t size = replies.element_size;
  for (std::size_t k = 0; k < order_.size(); ++k) {
    copy_bytes(out.values().data() + to[order_[k].second] * size, by_sender_.values().data() + from[k] * size,
               (from[k + 1] - from[k]) * size);
  }
}

}  // namespace herald::detail
