#include "algorithms/table.hpp"

#include <herald/error.hpp>

#include <algorithm>
#include <array>
#include <charconv>

namespace herald {
namespace detail {
namespace {

constexpr std::array table{
    table_row{"allgather", make_allgather},
    table_row{"binary", make_binary},
    table_row{"nary", make_nary, "TOP,INTERIOR,BOTTOM", 2},
    table_row{"hub", make_hub},
    table_row{"pex", make_pex},
    table_row{"pcx", make_pcx},
    table_row{"rsx", make_rsx},
    table_row{"nbx", make_nbx},
    table_row{"ranges", make_ranges, "N", 1},
    table_row{"superset", make_superset},
    table_row{"allgather:mpi", make_allgather_on_mpi},
    table_row{"pex:mpi", make_pex_on_mpi},
    table_row{"pcx:mpi", make_pcx_on_mpi},
    table_row{"nbx:mpi", make_nbx_on_mpi},
    table_row{.name = "node", .family = family::node},
    table_row{.name = "auto", .family = family::automatic},
};

const table_row& row_of(const std::string& name) {
  const auto* found = std::ranges::find(table, name, &table_row::name);
  if (found != table.end()) return *found;
  std::string known;
  for (const table_row& entry : table) known.append(known.empty() ? "" : ", ").append(entry.name);
  throw error{"unknown algorithm \"" + name + "\"; choose from " + known};
}

[[noreturn]] void reject(std::string_view text, const table_row& entry) {
  const std::string name{entry.name};
  const bool has_twin = std::ranges::count(table, name + ":mpi", &table_row::name) > 0;
  const std::string form = has_twin ? "write " + name + " or " + name + ":mpi; it takes no parameters"
                           : entry.parameters.empty()
                               ? name + " takes no parameters"
                               : "write " + name + " or " + name + ":" + std::string{entry.parameters} +
                                     ", with whole numbers of at least " + std::to_string(entry.least);
  throw error{"bad algorithm \"" + std::string{text} + "\": " + form};
}

}  // namespace

const table_row& row_for(const algorithm& choice) {
  const table_row& entry = row_of(choice.name);
  const std::size_t count = entry.parameters.empty() ? 0 : std::ranges::count(entry.parameters, ',') + 1;
  if (!choice.parameters.empty() &&
      (choice.parameters.size() != count || std::ranges::min(choice.parameters) < entry.least)) {
    reject(to_string(choice), entry);
  }
  if ((choice.callback || choice.trusted) && entry.make != make_superset) {
    throw error{"bad algorithm \"" + choice.name + "\": only superset takes a callback or can be trusted"};
  }
  return entry;
}

}  // namespace detail

algorithm parse_algorithm(std::string_view text) {
  const bool is_a_name = std::ranges::count(detail::table, text, &detail::table_row::name) > 0;
  std::size_t separator = is_a_name ? std::string_view::npos : text.find(':');
  algorithm choice{std::string{text.substr(0, separator)}};
  const detail::table_row& entry = detail::row_of(choice.name);
  while (separator != std::string_view::npos) {
    const std::size_t first = separator + 1;
    separator = text.find(',', first);
    const char* end = text.data() + std::min(separator, text.size());
    const auto [stop, status] = std::from_chars(text.data() + first, end, choice.parameters.emplace_back());
    if (status != std::errc{} || stop != end) detail::reject(text, entry);
  }
  detail::row_for(choice);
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
  for (const detail::table_row& entry : detail::table) names.emplace_back(entry.name);
  return names;
}

}  // namespace herald
