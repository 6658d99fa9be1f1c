#pragma once

// Makes NumPy arrays and inboxes.

#include "bindings/python/arguments.hpp"

#include <memory>

namespace herald::bindings::python {

py::array new_array(const item_type& type, std::size_t count);
py::array copy_of(std::span<const int> ranks);

/// A read-only view that keeps `owner` alive. Offsets are signed, or sums with them would be floats.
py::array view_of(std::span<const int> ranks, py::handle owner);
py::array view_of(std::span<const std::size_t> offsets, py::handle owner);

/// An Inbox whose arrays own `messages` together.
py::object inbox_of(std::unique_ptr<detail::raw_inbox> messages, const item_type& type);

std::span<std::byte> writable_bytes(py::array& array);

}  // namespace herald::bindings::python
