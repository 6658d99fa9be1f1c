#include "step.hpp"

#include <algorithm>

namespace test::api {

packed::packed(const messages& list) {
  for (const message& each : list) {
    ranks.push_back(each.rank);
    values.insert(values.end(), each.data.begin(), each.data.end());
    offsets.push_back(values.size());
  }
}

void kept_inbox::expect_to_hold(messages right, std::source_location where) {
  contents = std::move(right);
  expect_unchanged(where);
}

void kept_inbox::expect_unchanged(std::source_location where) const {
  expect(box.size() == contents.size(), "the number of messages", where);
  for (std::size_t i = 0; i < contents.size(); ++i) {
    expect(box.senders()[i] == contents[i].rank, "the sender of message " + std::to_string(i), where);
    expect(std::equal(box[i].data(), box[i].data() + box[i].size(), contents[i].data.data(),
                      contents[i].data.data() + contents[i].data.size()),
           "the data of message " + std::to_string(i), where);
  }
}

std::exception_ptr observer::watch(const std::function<void()>& call) const {
  std::exception_ptr thrown;
  enter();
  try {
    call();
  } catch (...) {
    thrown = std::current_exception();
  }
  leave(thrown);
  return thrown;
}

bool outcome::of(const std::function<void()>& call, std::source_location where) const {
  try {
    if (const std::exception_ptr thrown = watcher->watch(call)) std::rethrow_exception(thrown);
    expect(culprit < 0, "bad input went unnoticed", where);
    return true;
  } catch (const herald::error& error) {
    const std::string text = error.what();
    expect(culprit >= 0 && text.find("rank " + std::to_string(culprit)) != std::string::npos, text, where);
  } catch (const std::exception& other) {
    expect(false, other.what(), where);
  }
  return false;
}

items step::values_of(int of_rank, std::uint64_t purpose, std::size_t count) const {
  std::uint64_t bits = dice_of(of_rank, purpose).next();
  items values;
  values.reserve(count);
  for (std::size_t i = 0; i < count; ++i) values.emplace_back(bits += 0x9e3779b97f4a7c15);
  return values;
}

std::size_t step::length(dice& from) const {
  if (from.one_in(6)) return 0;
  return from.one_in(3) ? longest : from.below(longest + 1);
}

int step::receiver(int sender, dice& from) const {
  if (neighbours_only) return (sender + size - 1 + from.below(3)) % size;
  const bool all_to_one = key % 8 == 0;
  return all_to_one ? static_cast<int>(key / 8 % size) : from.below(size);
}

}  // namespace test::api
