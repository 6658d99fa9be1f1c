#pragma once

#include <string>

namespace herald::bench {

/// With bytes that are not UTF-8, as a file name may have, replaced.
std::string valid_utf8(const std::string& text);

/// Escaped so that it stays text in XML and HTML, also between double quotes.
std::string markup_text(const std::string& text);

}  // namespace herald::bench
