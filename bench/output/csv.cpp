#include "output/escape.hpp"
#include "output/formats.hpp"

#include <fmt/core.h>

namespace herald::bench {
namespace {

// A spreadsheet would run a cell that starts like a formula, even in quotes; an apostrophe keeps it text.
std::string cell(const std::string& text) {
  std::string quoted = text.find_first_of("=+-@\t\r") == 0 ? "\"'" : "\"";
  for (const char letter : valid_utf8(text)) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

std::string cell(std::optional<double> value) { return value ? fmt::format("{}", *value) : ""; }

std::string time_cells(const std::optional<harness::timing>& time) {
  if (!time) return ",,,,,,,";
  return fmt::format("{},{},{},{},{},{},{},{}", time->median_us, time->min_us, time->mean_us, time->max_us,
                     time->spread, time->rank_min_us, time->rank_mean_us, time->rank_max_us);
}

}  // namespace

std::string to_csv(const run_results& run) {
  std::string text =
      "pattern,bytes,messages,items,api,algorithm,peer,ok,median_us,min_us,mean_us,max_us,spread,"
      "rank_min_us,rank_mean_us,rank_max_us,speedup,megabytes_per_second,mpi_messages,mpi_bytes,"
      "description,failure,skipped,ranks,nodes,oversubscribed,label,seed,method,mpi_version,herald_version,"
      "peer_versions,low_us,high_us,inline_bytes\n";
  const harness::machine& where = run.where;
  const std::string setting =
      fmt::format("{},{},{},{},{},{},{},{},{}", where.ranks, where.nodes, where.oversubscribed,
                  cell(where.label), run.seed, cell(run.method), cell(where.mpi_version),
                  cell(where.herald_version), cell(where.peer_versions));
  for (const harness::case_results& one : run.cases) {
    for (const harness::result& each : one.results) {
      const std::string counted =
          each.counted ? fmt::format("{},{}", each.counted->messages, each.counted->bytes) : ",";
      text +=
          fmt::format("{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{}\n", cell(one.pattern), one.bytes,
                      one.messages, one.items, cell(each.api), cell(each.algorithm), each.peer, each.ok(),
                      time_cells(each.time), cell(speedup(one, each)), cell(each.megabytes_per_second),
                      counted, cell(each.description), cell(each.failure), cell(each.skipped), setting,
                      each.time ? fmt::format("{},{}", each.time->low_us, each.time->high_us) : ",",
                      each.inline_bytes ? std::to_string(*each.inline_bytes) : "");
    }
  }
  return text;
}

}  // namespace herald::bench
