#include "algorithms/table.hpp"

#include <herald/detail/hash.hpp>

#include <herald/error.hpp>

#include <algorithm>
#include <array>
#include <charconv>

namespace herald {
namespace detail {
namespace {

struct row {
  std::string_view name;
  std::unique_ptr<router> (*make)(const recipe&);
  std::string_view parameters = {};  // All or none are given.
  int least = 0;                     // Of each parameter.
};

constexpr std::array table{
    row{"allgather", make_allgather},
    row{"binary", make_binary},
    row{"nary", make_nary, "TOP,INTERIOR,BOTTOM", 2},
    row{"hub", make_hub},
    row{"pex", make_pex},
    row{"pcx", make_pcx},
    row{"rsx", make_rsx},
    row{"nbx", make_nbx},
    row{"ranges", make_ranges, "N", 1},
    row{"superset", make_superset},
    row{"node", make_node},
    row{"auto", make_auto},
};

const row& row_of(const std::string& name) {
  const auto* found = std::ranges::find(table, name, &row::name);
  if (found != table.end()) return *found;
  std::string known;
  for (const row& entry : table) known.append(known.empty() ? "" : ", ").append(entry.name);
  throw error{"unknown algorithm \"" + name + "\"; choose from " + known};
}

[[noreturn]] void reject(std::string_view text, const row& entry) {
  const std::string name{entry.name};
  const std::string form = entry.parameters.empty()
                               ? name + " takes no parameters"
                               : "write " + name + " or " + name + ":" + std::string{entry.parameters} +
                                     ", with whole numbers of at least " + std::to_string(entry.least);
  throw error{"bad algorithm \"" + std::string{text} + "\": " + form};
}

}  // namespace

void validate(const algorithm& choice) {
  const row& entry = row_of(choice.name);
  const std::size_t count = entry.parameters.empty() ? 0 : std::ranges::count(entry.parameters, ',') + 1;
  if (!choice.parameters.empty() &&
      (choice.parameters.size() != count || std::ranges::min(choice.parameters) < entry.least)) {
    reject(to_string(choice), entry);
  }
  if ((choice.callback || choice.trusted) && entry.make != make_superset) {
    throw error{"bad algorithm \"" + choice.name + "\": only superset takes a callback or can be trusted"};
  }
}

router& router_set::get(const algorithm& choice) {
  const std::string key = to_string(choice) + (choice.trusted ? " (trusted)" : "");
  std::unique_ptr<router>& made = routers_[key];
  if (!made) made = row_of(choice.name).make({choice, group{link, hash_text(key)}, *this});
  return *made;
}

void router_set::release() {
  for (auto& [key, made] : routers_) made->release();
}

}  // namespace detail

algorithm parse_algorithm(std::string_view text) {
  std::size_t separator = text.find(':');
  algorithm choice{std::string{text.substr(0, separator)}};
  const detail::row& entry = detail::row_of(choice.name);
  while (separator != std::string_view::npos) {
    const std::size_t first = separator + 1;
    separator = text.find(',', first);
    const char* end = text.data() + std::min(separator, text.size());
    const auto [stop, status] = std::from_chars(text.data() + first, end, choice.parameters.emplace_back());
    if (status != std::errc{} || stop != end) detail::reject(text, entry);
  }
  detail::validate(choice);
  return choice;
}

std::string to_string(const algorithm& choice) {
  std::string text = choice.name;
  char separator = ':';
  for (const int parameter : choice.parameters)
    text += std::exchange(separator, ',') + std::to_string(parameter);
  return text;
}

std::vector<std::string> algorithm_names() {
  std::vector<std::string> names;
  names.reserve(detail::table.size());
  for (const detail::row& entry : detail::table) names.emplace_back(entry.name);
  return names;
}

}  // namespace herald
