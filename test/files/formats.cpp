// Every way of writing a file gives the clean file's entries, or names the file, the line and the cause.

#include <herald/error.hpp>

#include <string>
#include <vector>

#include "files/entries.hpp"
#include "scratch_file.hpp"

namespace {

using herald::files::entry;
using herald::files::list_options;
using herald::files::read_entries;

struct matrix {
  std::uint64_t rows;
  std::uint64_t columns;
  std::vector<entry> entries;
};

void check_exactly(const std::string& name, const std::string& text, const matrix& expected,
                   const list_options& stated = {}) {
  INFO(name, ": ", text.substr(0, 300));
  const auto block = read_entries(MPI_COMM_WORLD, test::scratch_file{name, text}.path(), stated);
  CHECK(block.rows == expected.rows);
  CHECK(block.columns == expected.columns);
  __extension__ using wide = unsigned __int128;
  CHECK(block.first_row == static_cast<std::uint64_t>(wide{expected.rows} * test::rank() / test::ranks()));
  CHECK(block.end_row ==
        static_cast<std::uint64_t>(wide{expected.rows} * (test::rank() + 1) / test::ranks()));
  std::vector<entry> mine = expected.entries;
  std::erase_if(mine, [&](entry e) { return e.row < block.first_row || e.row >= block.end_row; });
  CHECK(block.entries == mine);
}

std::string with_endings(const std::string& text, const std::string& ending) {
  std::string changed;
  for (const char c : text) changed += c == '\n' ? ending : std::string(1, c);
  return changed;
}

// Also as editors, Windows and archives would save it.
void check(const std::string& name, const std::string& text, const matrix& expected) {
  check_exactly(name, text, expected);
  check_exactly(name, text.substr(0, text.size() - 1), expected);
  check_exactly(name, with_endings(text, "\r"), expected);
  check_exactly(name + ".gz", "\xEF\xBB\xBF" + with_endings(text + "\n\n", " \r\n"), expected);
}

void check_path_refused(const std::string& path, const std::string& message,
                        const list_options& stated = {}) {
  CHECK_THROWS_WITH_AS(read_entries(MPI_COMM_WORLD, path, stated),
                       doctest::Contains((path + message).c_str()), herald::error);
}

void check_refused(const std::string& name, const std::string& text, const std::string& message,
                   const list_options& stated = {}) {
  check_path_refused(test::scratch_file{name, text}.path(), message, stated);
}

std::string banner(const std::string& kind) { return "%%MatrixMarket matrix coordinate " + kind + "\n"; }

}  // namespace

TEST_CASE("Matrix Market files of every type and symmetry") {
  const matrix general{2, 5, {{0, 4}, {1, 0}, {0, 4}}};
  check("a.mtx", banner("pattern general") + "2 5 3\n1 5\n2 1\n1 5\n", general);
  check("a.mtx", banner("integer general") + "% note\n\n 2\t5  3\n1 5 0\n% note\n\n2 1 -7\n1 5 +2\n",
        general);
  check("a.txt", "%%matrixmarket MATRIX Coordinate Real GENERAL\n2 5 3\n1 5 .1e-3\n2 1 1.0D+00\n1 5 -Inf\n",
        general);
  check("a", "\n%MatrixMarket matrix coordinate real general\n2 5 3\n1 5 1\n2 1 NaN\n1 5 1\n", general);

  const matrix mirrored{3, 3, {{0, 0}, {2, 0}, {0, 2}}};
  check("a.mtx", banner("real symmetric") + "3 3 2\n1 1 1\n3 1 0\n", mirrored);
  check("a.mtx", banner("complex hermitian") + "3 3 2\n1 1 1 0\n3 1 0 1\n", mirrored);
  check("a.mtx", banner("real skew-symmetric") + "3 3 1\n3 1 2\n", {3, 3, {{2, 0}, {0, 2}}});
  check("a.mtx", banner("real general") + "0 0 0\n", {0, 0, {}});
}

TEST_CASE("bad Matrix Market files") {
  const std::string real = banner("real general");
  check_refused("a.mtx", "2 2 1\n1 1 1\n", ":1: expected the banner");
  check_refused("a.mtx", "%%MatrixMarket matrix array real general\n1 1\n1\n", ":1: the storage is 'array'");
  check_refused("a.mtx", banner("quaternion general"), ":1: the type 'quaternion'");
  check_refused("a.mtx", banner("real upper"), ":1: the symmetry 'upper'");
  check_refused("a.mtx", real, ":2: the number of rows is missing");
  check_refused("a.mtx", real + "2 -2 1\n", ":2: the number of columns '-2' is negative");
  check_refused("a.mtx", real + "99999999999999999999 2 1\n",
                ":2: the number of rows '99999999999999999999' is too large");
  check_refused("a.mtx", banner("real symmetric") + "2 3 0\n", ":2: symmetric storage needs a square matrix");
  check_refused("a.mtx", real + "9 9 1000000000000\n",
                ":2: the header claims 1000000000000 entries, more than");
  check_refused("a.mtx.gz", real + "9 9 1000000000000\n",
                ":2: the header claims 1000000000000 entries, more than");
  check_refused("a.mtx", real + "%\n2 2 2\n1 1 1\n",
                ":3: the header claims 2 entries, but the file ends after 1");
  check_refused("a.mtx", real + "2 2 1\n1 1 1\n\n2 2 1\n", ":5: more entries than the 1");
  check_refused("a.mtx", real + "2 2 3\n1 1 1\n0 1 1\n3 1 1\n", ":4: the row '0' is not between 1 and 2");
  check_refused("a.mtx", real + "3 2 1\n1 3 1\n", ":3: the column '3' is not between 1 and 2");
  check_refused("a.mtx", real + "2 2 1\n1 1\n", ":3: the value is missing");
  check_refused("a.mtx", real + "2 2 1\n1 1 \x1b[2J\n", ":3: the value '\\x1b[2J' is not a number");
  check_refused("a.mtx", banner("complex general") + "2 2 1\n1 1 1\n", ":3: the imaginary part is missing");
}

TEST_CASE("METIS graphs with every kind of weight") {
  const matrix graph{5, 5, {{0, 2}, {2, 0}, {2, 3}, {3, 2}}};
  check("a.graph", "5 2\n3\n\n1 4\n3\n\n", graph);
  check("A.GRAPH", "% note\n\n5 2 000\n3\n% note\n \n1\t4 % note\n3\n\n", graph);
  check("a.metis", "5 2 1\n3 9\n\n1 9 4 8\n3 8\n\n", graph);
  check("a.graph", "5 2 10\n7 3\n7\n7 1 4\n7 3\n7\n", graph);
  check("a.mgraph", "5 2 111 2\n6 7 7 3 9\n6 7 7\n6 7 7 1 9 4 8\n6 7 7 3 8\n6 7 7\n", graph);
}

TEST_CASE("bad METIS graphs") {
  check_refused("a.graph", "1000000000000 1\n2\n1\n",
                ":1: the header claims 1000000000000 vertices, more than");
  check_refused("a.graph", "2 1000000000000\n2\n1\n", ":1: the header claims 1000000000000 edges, more than");
  check_refused("a.graph", "2 1 100000000000\n2\n1\n", ":1: the format 100000000000");
  check_refused("a.graph", "2 1 0 3\n2\n1\n", ":1: the header claims 3 vertex weights");
  check_refused("a.graph", "2 1 10 1000000000000\n2\n1\n", ":2: the vertex weight is missing");
  check_refused("a.graph", "4 1\n2\n1\n", ":1: the header claims 4 vertices, but the file ends after 2");
  check_refused("a.graph", "2 2\n2\n1\n", ":1: the header claims 2 edges");
  check_refused("a.graph", "2 1\n2\n\n1\n", ":4: more vertices than the 2");
  check_refused("a.graph", "2 1\n1\n0\n", ":3: the neighbour '0' is not between 1 and 2");
  check_refused("a.graph", "2 1 1\n2 5\n1\n", ":3: the edge weight is missing");
}

TEST_CASE("edge lists as people write them") {
  const matrix graph{11, 11, {{0, 10}, {3, 1}}};
  for (const char* text : {
           "0 10\n3 1\n",
           "# note\n% note\n  0\t10\n\n3   1 # note\n",
           "Road network 2024\n0\t\t10\n3\t\t1\n",
           "Edges: 2\n0 10\n3 1\n",
           "0,10\n3;1\n",
           "0 , 10 # note\n,,\n3, 1,\n",
           "0 10 0.5 1700000000\n3 1\n",
           "0\t10\t0,5\n3\t1\t2,5\n",
           "0 10 {}\n3 1 {'a': 1, 'b': 2}\n",
           "sep=;\nRoads, 2024 edition\n;;\nSource;Target;Weight\n0;10;0,5\n3;1;2\n",
           "\"u\",\"v\"\n\"0\",\"10\"\n\"3\",\"1\"\n",
           "from node to node\n0 10\n3 1\n",
           "label,target_id,source_id\n\"a, b\",10,0\nc d,1,3\n",
           "weight\tsrc\tdst\n5\t0\t10\n6\t3\t1\n",
           ",u,v\n0,0,10\n1,3,1\n",
           "\tu\tv\n0\t0\t10\n1\t3\t1\n",
           "\"from\" \"to\"\n\"1\" 0 10\n\"2\" 3 1\n",
           "Target Node,Source Node,edge weight\n10,0\n1,3,5\n",
           "edge id\tnote\tfrom\tto\n7\t\t0\t10\n8\ta b\t3\t1\n",
           "source\t\ttarget\n0\t\t10\n3\t\t1\n",
           "0.000000000000000000e+00 1e+01\n3.0 +1\n",
       }) {
    check("a.txt", text, graph);
  }
}

TEST_CASE("bad edge lists") {
  check_refused("a.txt", "", ":1: the file holds no data");
  check_refused("a.txt", "ann bob\nbob eve\n", ":3: the file ends without an edge");
  check_refused("a.txt", "0 x\n0 1\n", ":1: the target 'x' is not a whole number");
  check_refused("a.txt", "0 1\nx 1\n", ":2: the source 'x' is not a whole number");
  check_refused("a.txt", "n/a 1\n\n0 1\n", ":1: 'n/a 1' is no edge");
  check_refused("a.txt", "u\tv\nabout 2\t1\n0\t1\n", ":2: 'about 2\\x091' is no edge");
  check_refused("a.tsv", "0\t1\t5\n2\t\t5\n", ":2: the target is missing");
  check_refused("a.csv", "id,weight,src,dst\n1,2,x,3\n", ":2: the source 'x'");
  check_refused("a.csv", "id,source,sink\n1,2,3\n", ":2: cannot tell which of 'id,source,sink' hold the ids");
  check_refused("a.tsv", "id\tsrc\tdst\tw\n1\t2\t3\t4\n\t2\t3\t4\n", ":3: expected 4 fields");
  check_refused("a.csv", "0,1\n#N/A,2\n", ":2: the source '#N/A' is not a whole number");
  check_refused("a.csv", "#DIV/0!,2\n0,1\n", ":1: '#DIV/0!,2' is no edge");
  check_refused("a.txt", "-1 1\n", ":1: the source '-1' is negative");
  check_refused("a.txt", "0 1\n2\n", ":2: the target is missing");
  check_refused("a.csv", "0,1,5\n2,,5\n", ":2: the target is missing");
  check_refused("a.txt", "0 1.5\n", ":1: the target '1.5' is not a whole number");
  check_refused("a.txt", "1,234\t5\n", ":1: the target '234\\x095' is not a whole number");
  check_refused("a.csv", "5;2.000\n", ":1: the target '2.000' may mean thousands");
  check_refused("a.csv", "5,1.23457E+11\n", ":1: the target '1.23457E+11' may have been rounded");
  check_refused("a.txt", "0 18446744073709551615\n", ":1: the target '18446744073709551615' is too large");
  check_refused("a.txt", "0 1\n1,2,5\r2,3,5\n", ":2: a carriage return");
  check_refused("a.txt", "5 4\n2 3 4 5\n1\n1\n1\n1\n", ":2: more numbers than in the first edge");
  check_refused("a.txt",
                std::string{"\xFF\xFE"
                            "0\0 \0"
                            "1\0",
                            8},
                ":1: this is not plain text");
}

TEST_CASE("a header says whether a graph is undirected, and where its ids start") {
  const std::vector<entry> both_ways{{0, 1}, {1, 0}, {1, 3}, {3, 1}, {2, 2}};
  for (const char* text : {
           "% sym unweighted\n% 3 5 5\n1 2\n2 4\n3 3\n",
           "% sym weighted,,\n% 3 5 5,,\n1,2,7\n2,4,7\n3,3,7\n",
           "c roads\nc\np tw 5 3\n1 2\nc note\n2 4\n3 3\n",
           "Roads 2024\np edge 5 3\nn 1 9\ne 1 2\ne 2 4\ne 3 3\n",
           "p col 5 6\ne 1 2\ne 2 4\ne 3 3\n",
           "p sp 5 5\na 1 2 7\na 2 1 7\na 2 4 1\na 4 2 1\na 3 3 0\n",
       }) {
    check("a.graph", text, {5, 5, both_ways});
  }
  check("a.txt", "# Undirected graph: roads\n# Nodes: 4 Edges: 3\n0\t1\n1\t3\n2\t2\n", {4, 4, both_ways});
  check("a.txt", "# Directed graph, once undirected\n0 2\n", {3, 3, {{0, 2}}});
  check("out.a", "% asym positive\n1 3 2 1700000000\n", {3, 3, {{0, 2}}});
  check("out.a", "% bip unweighted\n1 3\n2 1\n", {2, 3, {{0, 2}, {1, 0}}});
  check_exactly("a.txt", "1 2\n2 4\n3 3\n", {4, 4, both_ways}, {.undirected = true, .first_id = 1});
}

TEST_CASE("a header that is not understood, or not kept, is refused") {
  check_refused("a.gr", "c\np max 2 1\n1 2\n", ":2: the header 'p max 2 1' is not understood");
  check_refused("out.a", "% hyper unweighted\n1 2\n",
                ":1: the header '% hyper unweighted' is not understood");
  check_refused("a.net", "*Vertices 2\n*Edges\n1 2\n", ":1: '*Vertices 2' is a header of Pajek");
  check_refused("a.txt", "%%Tensor coordinate\n1 2\n", ":1: '%%Tensor coordinate' is a header of an unknown");
  check_refused("a.txt", "# roads, undirected\n1 2\n",
                ":1: the header '# roads, undirected' is not understood");
  check_refused("a.txt", "#\n# 1-based\n1 2\n", ":2: the header '# 1-based' is not understood");
  check_refused("a.gr", "p tw 3 2\n1 2\n", ":1: the header claims 2 edges, but the file ends after 1");
  check_refused("a.gr", "p tw 3 1\n1 2\n2 3\n", ":3: more edges than the 1");
  check_refused("a.gr", "p sp 3 1\na 1 4 1\n", ":2: the target '4' is not between 1 and 3");
  check_refused("a.gr", "p sp 3 1\ne 1 2\n", ":2: expected 'a SOURCE TARGET'");
  check_refused("a.gr", "p tw 3 1\n1 2\n", ":1: the options contradict", {.undirected = false});
  check_refused("a.txt", "1 2\n0 1\n", ":2: the source '0' is not between 1", {.first_id = 1});
}

TEST_CASE("a first line that could be counts is never taken for an edge in silence") {
  const list_options counts{.begins_with_counts = true};
  for (const std::string first : {"5 2", "2 5", "5 5 2"}) {
    check_refused("a.txt", "#\n" + first + "\n0 1\n1 3\n", ":2: the first line of numbers fits the counts");
    check_exactly("a.txt", first + "\n0 1\n1 3\n", {5, 5, {{0, 1}, {1, 3}}}, counts);
  }
  check_refused("a.txt", "3 2\n0 1\n1 0\n1 2\n2 1\n", ":1: the first line of numbers fits the counts");
  check_exactly("a.txt", "3 1\n0 1\n", {4, 4, {{3, 1}, {0, 1}}}, {.begins_with_counts = false});
  check_refused("a.txt", "5 3\n0 1\n1 3\n", ":1: the first line of numbers does not count the 2 edges",
                counts);
  check_refused("a.txt", "3 2\n1 2\n2 3\n", ":1: the ids of 3 vertices reach 3", counts);
}

TEST_CASE("memory follows the entries, not the ids") {
  constexpr std::uint64_t n = ~std::uint64_t{0};
  check("a.txt", "0 18446744073709551614\n9223372036854775807 1\n", {n, n, {{0, n - 1}, {n / 2, 1}}});
  constexpr std::uint64_t wide = 1'000'000'000'000;
  check("a.mtx", banner("pattern general") + "2 1000000000000 1\n2 1000000000000\n",
        {2, wide, {{1, wide - 1}}});
}

TEST_CASE("files that cannot be read") {
  const test::scratch_file file{"a.txt.gz", "0 1\n2 3\n4 5\n"};
  check_path_refused(file.path() + ".absent", ": cannot open it: No such file");
  check_path_refused("/", ": cannot read it: Is a directory");
  if (test::rank() == 0) REQUIRE(truncate(file.path().c_str(), 20) == 0);
  check_path_refused(file.path(), ": the gzip data is cut short");
  check_refused("a.txt", "\x1f\x8b no gzip data", ": the gzip data is damaged");
}

TEST_CASE("vertices and lines are counted across rounds") {
  constexpr std::uint64_t n = 3000;
  matrix ring{n, n, {}};
  std::string text = "3000 3000\n";
  for (std::uint64_t v = 0; v < n; ++v) {
    const std::uint64_t before = (v + n - 1) % n;
    const std::uint64_t after = (v + 1) % n;
    const std::size_t padding = v == 7 ? 9'000'000 : 3000;  // One line is longer than a round.
    if (test::rank() == 0) text += "%" + std::string(padding, '-') + "\n";
    text += std::to_string(before + 1) + " " + std::to_string(after + 1) + "\n";
    ring.entries.insert(ring.entries.end(), {{v, before}, {v, after}});
  }
  check_exactly("ring.graph", text, ring);
  check_refused("ring.graph", text + "1\n", ":6002: more vertices");
}
