#pragma once

// Checks of a collective's arguments, and what ranks compare about them.

#include <herald/collectives/untyped.hpp>
#include <herald/detail/bytes.hpp>
#include "pipeline/schedule.hpp"

#include "base/fail.hpp"

#include <string>
#include <vector>

namespace herald::collectives {

using detail::buffers;
using detail::overlap;
using detail::schedule;

/// One rank's arguments to one collective. The first fault that it finds is the one reported.
class argument_check {
 public:
  argument_check(notifier& n, detail::operation_name operation, std::size_t element_size)
      : notifier_{n},
        element_size_{element_size},
        arguments_{operation, {{{"element size", element_size}}}} {}

  argument_check& root(int root) {
    arguments_.values[1] = {"root", static_cast<std::uint64_t>(root)};
    if (root < 0 || root >= notifier_.size()) blame_root(root);
    return *this;
  }

  /// The length that all ranks must share.
  argument_check& length(std::size_t bytes) {
    arguments_.values[2] = {"length", bytes / element_size_};
    return *this;
  }

  /// Requires that the buffer called `name` hold exactly `needed` bytes.
  argument_check& require(const char* name, std::size_t bytes, std::size_t needed) {
    if (bytes != needed) blame_length(name, bytes, needed);
    return *this;
  }

  /// Requires that `in` and `out` be of one length, which all ranks share.
  argument_check& equal_lengths(const buffers& data) {
    return length(data.in.size()).require("out", data.out.size(), data.in.size());
  }

  void blame(const std::string& cause);

  /// Begins the operation. After a fault it throws, as the other ranks' first step will.
  schedule begin() const {
    if (!fault_.empty()) schedule{*detail::state_of(notifier_), arguments_, fault_}.step();
    return {*detail::state_of(notifier_), arguments_};
  }

  const detail::collective_arguments& arguments() const { return arguments_; }
  const std::string& fault() const { return fault_; }

 private:
  void blame_root(int root);
  void blame_length(const char* name, std::size_t bytes, std::size_t needed);

  notifier& notifier_;
  std::size_t element_size_;
  detail::collective_arguments arguments_;
  std::string fault_;
};

/// An input that stays intact while `out` is written: a copy, if the two overlap.
class stable_input {
 public:
  /// `in_place` says that they overlap in the one way that the caller's schedule allows for.
  stable_input(const buffers& data, bool in_place) : data_{data.in.data()} {
    if (in_place || !overlap(data.in, data.out)) return;
    copy_.assign(data.in.begin(), data.in.end());
    data_ = copy_.data();
  }
  explicit stable_input(const buffers& data) : stable_input{data, data.in.data() == data.out.data()} {}

  const std::byte* data() const { return data_; }

 private:
  std::vector<std::byte> copy_;
  const std::byte* data_;
};

}  // namespace herald::collectives
