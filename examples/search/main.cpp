// search [FILE [SOURCE]]: searches a list of edges, or a generated power-law graph, from one vertex, and
// compares the levels with those of a serial search.

#include "search.hpp"

#include <charconv>
#include <cstdio>
#include <deque>
#include <fstream>
#include <iterator>
#include <sstream>
#include <string>
#include <string_view>

namespace {

using namespace search;

/// Each line holds the two ends of an edge, counted from 0, or is a comment that starts with #. To keep the
/// example short, every rank reads the whole file.
graph_part read_graph(const std::string& path, int rank, int ranks) {
  std::ifstream file{path};
  std::vector<edge> edges;
  vertex vertices = 0;
  bool undirected = false;
  int number = 0;
  for (std::string line; ++number, std::getline(file, line);) {
    if (line.starts_with("\xEF\xBB\xBF")) line.erase(0, 3);  // A byte order mark.
    undirected |= line.starts_with("# Undirected graph");    // As SNAP's files say it.
    std::istringstream fields{line.substr(0, line.find('#'))};
    if ((fields >> std::ws).eof()) continue;
    int from = 0;
    int to = 0;
    if (!(fields >> from >> to) || from < 0 || to < 0 || !(fields >> std::ws).eof())
      throw herald::error{path + ":" + std::to_string(number) + ": expected two vertices, counted from 0"};
    edges.push_back({vertex(from), vertex(to)});
    if (undirected) edges.push_back({vertex(to), vertex(from)});
    vertices = std::max(vertices, vertex(std::max(from, to)) + 1);
  }
  if (!file.eof()) throw herald::error{"cannot read " + path};

  graph_part graph{vertices, rank, ranks};
  std::ranges::copy_if(edges, std::back_inserter(graph.edges),
                       [&](edge each) { return graph.owns(each.from); });
  std::ranges::sort(graph.edges, {}, &edge::from);
  return graph;
}

graph_part load(const char* file, int rank, int ranks) {
  return file != nullptr ? read_graph(file, rank, ranks) : power_law_graph(10'000, 4, rank, ranks);
}

vertex parse_source(std::string_view text, vertex vertices) {
  vertex source = 0;
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), source);
  if (failure != std::errc{} || end != text.data() + text.size() || source >= vertices) {
    throw herald::error{"the graph has no vertex " + std::string{text}};
  }
  return source;
}

std::vector<int> serial_levels(const graph_part& graph, vertex source) {
  std::vector<int> level(graph.vertices, unreached);
  level[source] = 0;
  for (std::deque<vertex> queue{source}; !queue.empty(); queue.pop_front()) {
    for (const auto [from, to] : std::ranges::equal_range(graph.edges, queue.front(), {}, &edge::from)) {
      if (level[to] != unreached) continue;
      level[to] = level[from] + 1;
      queue.push_back(to);
    }
  }
  return level;
}

bool run(herald::notifier& n, const char* file, const char* source_text) {
  const graph_part graph = load(file, n.rank(), n.size());
  const vertex source = parse_source(source_text, graph.vertices);
  herald::inbox<vertex> visited;
  const std::vector<int> mine = levels(n, graph, source, [&](herald::outbox<vertex>& visits) {
    visits.send(n, visited);
    return visited.values();
  });

  const herald::inbox<int> all = herald::gatherv(n, mine, 0);
  if (n.rank() != 0) return true;

  const std::vector<int> serial = serial_levels(load(file, 0, 1), source);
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
    // Perhaps only this rank cannot read the file, and the others are waiting for it.
    std::fprintf(stderr, "search: %s\n", cause.what());
    MPI_Abort(MPI_COMM_WORLD, status);
  }
  MPI_Finalize();
  return status;
}
