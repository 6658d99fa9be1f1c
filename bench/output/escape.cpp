#include "output/escape.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace herald::bench {

std::string valid_utf8(const std::string& text) {
  using nlohmann::json;
  return json::parse(json(text).dump(-1, ' ', false, json::error_handler_t::replace));
}

std::string markup_text(const std::string& text) {
  std::string escaped;
  for (const char letter : valid_utf8(text)) {
    if (std::string_view{"<>&\"\n\r\t"}.find(letter) != std::string_view::npos) {
      escaped += fmt::format("&#{};", static_cast<int>(letter));
    } else {
      // XML has no way to write the other control characters.
      escaped += static_cast<unsigned char>(letter) < ' ' ? '?' : letter;
    }
  }
  return escaped;
}

}  // namespace herald::bench
