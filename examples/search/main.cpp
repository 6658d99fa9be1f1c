// search [FILE [SOURCE]]: searches a graph file, or a generated power-law graph, from one vertex, and
// compares the levels with those of a serial search.

#include "search.hpp"

#include <charconv>
#include <cstdio>
#include <deque>
#include <string_view>

namespace {

using namespace search;

row_block load(const herald::notifier& n, const char* file) {
  row_block graph = file != nullptr ? herald::files::read_entries(n.comm(), file)
                                    : power_law_graph(10'000, 4, n.rank(), n.size());
  if (graph.rows != graph.columns) throw herald::error{"a graph needs a square matrix"};
  std::ranges::sort(graph.entries, {}, &entry::row);
  return graph;
}

vertex parse_source(std::string_view text, vertex vertices) {
  vertex source = 0;
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), source);
  if (failure != std::errc{} || end != text.data() + text.size() || source >= vertices) {
    throw herald::error{"the graph has no vertex " + std::string{text}};
  }
  return source;
}

std::vector<int> serial_levels(const row_block& graph, vertex source) {
  std::vector<int> level(graph.rows, unreached);
  level[source] = 0;
  for (std::deque<vertex> queue{source}; !queue.empty(); queue.pop_front()) {
    for (const auto [from, to] : std::ranges::equal_range(graph.entries, queue.front(), {}, &entry::row)) {
      if (level[to] != unreached) continue;
      level[to] = level[from] + 1;
      queue.push_back(to);
    }
  }
  return level;
}

bool run(herald::notifier& n, const char* file, const char* source_text) {
  const row_block graph = load(n, file);
  const vertex source = parse_source(source_text, graph.rows);
  herald::inbox<vertex> visited;
  const std::vector<int> mine = levels(n, graph, source, [&](herald::outbox<vertex>& visits) {
    visits.send(n, visited);
    return visited.values();
  });

  const std::vector<int> root{0};
  const auto all = n.notify_payloadv(root, mine, std::vector<std::size_t>{0, mine.size()});
  if (n.rank() != 0) return true;

  const std::vector<int> serial = serial_levels(load(herald::notifier{MPI_COMM_SELF}, file), source);
  const bool right = std::ranges::equal(all.values(), serial);
  std::printf("%zu of %zu vertices reached in %d steps: %s\n",
              serial.size() - std::ranges::count(serial, unreached), serial.size(), std::ranges::max(serial),
              right ? "right" : "WRONG");
  return right;
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  herald::notifier n{MPI_COMM_WORLD};
  int status = 2;
  try {
    status = run(n, argc > 1 ? argv[1] : nullptr, argc > 2 ? argv[2] : "0") ? 0 : 1;
  } catch (const herald::error& cause) {
    if (n.rank() == 0) std::fprintf(stderr, "search: %s\n", cause.what());
  }
  MPI_Finalize();
  return status;
}
