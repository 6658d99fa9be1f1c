#include <herald/error.hpp>
#include <herald/sections.hpp>

#include <array>

namespace herald {

namespace {

using detail::message_header;
using detail::section_alignment;

struct type_facts {
  std::string_view name;
  std::size_t element_size;  // 0: any.
};

// In the order of section_type.
constexpr auto known_types = std::to_array<type_facts>({
    {"byte", 1},
    {"character", 1},
    {"boolean", sizeof(bool)},
    {"int8", 1},
    {"uint8", 1},
    {"int16", 2},
    {"uint16", 2},
    {"int32", 4},
    {"uint32", 4},
    {"int64", 8},
    {"uint64", 8},
    {"float32", 4},
    {"float64", 8},
    {"string", 1},
    {"structure", 0},
});

section_info describe(detail::section_tag tag, std::size_t count) {
  return {static_cast<section_type>(tag & 0xFF), tag >> 8, count};
}

bool is_known(const section_info& section) {
  const auto index = static_cast<std::size_t>(section.type);
  if (index >= known_types.size() || section.element_size == 0) return false;
  return section.type == section_type::structure || section.element_size == known_types[index].element_size;
}

std::string type_name(const section_info& section) {
  std::string name{known_types.at(static_cast<std::size_t>(section.type)).name};
  if (section.type == section_type::structure)
    name += " of " + std::to_string(section.element_size) + " bytes";
  return name;
}

[[noreturn]] void refuse_message(const std::string& cause) {
  throw error{"herald: a typed message " + cause};
}

[[noreturn]] void refuse_section(std::size_t index, const std::string& cause) {
  throw error{"herald: section " + std::to_string(index) + " " + cause};
}

}  // namespace

std::string to_string(const section_info& section) {
  return std::to_string(section.size) + " x " + type_name(section);
}

section_reader::section_reader(std::span<const std::byte> message) {
  message_header opening;
  if (message.size() < sizeof opening)
    refuse_message("is cut short: it has only " + std::to_string(message.size()) + " bytes");
  std::memcpy(&opening, message.data(), sizeof opening);
  if (opening.mark != message_header::expected_mark || opening.bytes % section_alignment != 0) {
    refuse_message("is damaged, or was not made by a section_writer");
  }
  if (opening.bytes != message.size()) {
    refuse_message("is cut short or damaged: it has " + std::to_string(message.size()) + " bytes, not " +
                   std::to_string(opening.bytes));
  }
  if (reinterpret_cast<std::uintptr_t>(message.data()) % section_alignment != 0) {
    refuse_message("must be aligned to 16 bytes");
  }
  rest_ = message.subspan(sizeof opening);
}

section_info section_reader::peek() const {
  const header next = next_header();
  const section_info section = describe(next.tag, next.count);
  if (!is_known(section) || !is_whole(next, section.element_size))
    refuse_section(index_, "has a damaged header");
  return section;
}

void section_reader::skip() {
  const section_info section = peek();
  advance(section.size * section.element_size);
}

// Using a bool that is neither 0 nor 1 is undefined. The padding is zero, so whole words will do.
void section_reader::check_booleans(std::size_t count) const {
  std::uint64_t seen = 0;
  for (std::size_t i = 0; i < count * sizeof(bool); i += section_alignment) {
    std::array<std::uint64_t, 2> words;
    std::memcpy(words.data(), rest_.data() + sizeof(header) + i, sizeof words);
    seen |= words[0] | words[1];
  }
  if ((seen & ~0x0101'0101'0101'0101ULL) != 0)
    refuse_section(index_, "is damaged: a boolean is neither 0 nor 1");
}

void section_reader::refuse_end() const { refuse_section(index_, "is past the end of the message"); }

void section_reader::refuse(detail::section_tag wanted) const { refuse(type_name(describe(wanted, 0))); }

void section_reader::refuse(std::string_view wanted) const {
  refuse_section(index_, "holds " + to_string(peek()) + ", but was read as " + std::string{wanted});
}

}  // namespace herald
