// Any bytes give views that lie inside the message, or a herald::error.

#include <herald/sections.hpp>

#include <array>
#include <cstdlib>
#include <vector>

namespace {

using herald::section_reader;
using namespace herald::detail;

// Touches every value, for the sanitizers to judge.
template <class T>
void read_as(section_reader reader) try {
  const std::span<const T> values = reader.read<T>();
  for (const T& value : values) [[maybe_unused]]
    volatile T copy = value;
} catch (const herald::error&) {  // NOLINT(bugprone-empty-catch): at most one type is right.
}

void read_all(std::span<const std::byte> message) try {
  for (section_reader reader{message}; !reader.done(); reader.skip()) {
    read_as<bool>(reader);
    read_as<std::int16_t>(reader);
    read_as<double>(reader);
    read_as<std::array<float, 3>>(reader);
    const herald::section_info next = reader.peek();
    if (next.size > message.size() / next.element_size || to_string(next).empty()) std::abort();
    if (next.type == herald::section_type::string && section_reader{reader}.read_string().size() != next.size)
      std::abort();
  }
} catch (const herald::error&) {  // NOLINT(bugprone-empty-catch): refusing is right.
}

// Makes the lengths and checks agree, so that the fuzzer reaches what lies behind them.
void seal(std::vector<std::byte>& message) {
  message.resize(padded_section(message.size() + 1));
  const message_header opening{.bytes = message.size()};
  std::memcpy(message.data(), &opening, sizeof opening);
  for (std::size_t at = sizeof opening; at < message.size(); at += sizeof(section_header)) {
    section_header header;
    std::memcpy(&header, &message[at], sizeof header);
    if (header.check == 0) header.check = section_header::check_of(header.tag, header.count);
    std::memcpy(&message[at], &header, sizeof header);
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::span input = std::as_bytes(std::span{data, size});
  std::vector<std::byte> message{input.begin(), input.end()};
  read_all(message);
  seal(message);
  read_all(std::vector{message});  // A copy has no spare capacity to hide an overrun.
  return 0;
}
