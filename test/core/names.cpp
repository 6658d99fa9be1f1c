#include "core/traffic.hpp"

using namespace test;

TEST_CASE("algorithm names read back as they print") {
  for (const char* name : {"auto", "nary", "nary:4,8,16", "ranges:3", "superset"}) {
    CHECK(herald::to_string(herald::parse_algorithm(name)) == name);
  }
  CHECK(herald::to_string(herald::algo::nary{.top = 4, .interior = 8, .bottom = 16}) == "nary:4,8,16");
}

TEST_CASE("a bad algorithm name says what would do") {
  const auto failure = [](const char* text) { return error_of([=] { herald::parse_algorithm(text); }); };
  for (const char* text : {"", "NBX", "tree"})
    CHECK(mentions(failure(text), "choose from allgather, binary"));
  for (const char* text : {"nary:", "nary:2", "nary:2,2,1", "nary:2,2,2,2", "nary:2,,2", "nary:2,2,2x",
                           "nary:2,2,2,", "nary:2,2,99999999999"}) {
    CHECK_MESSAGE(mentions(failure(text), "nary:TOP,INTERIOR,BOTTOM, with whole numbers of at least 2"),
                  text);
  }
  CHECK(mentions(failure("ranges:0"), "at least 1"));
  CHECK(mentions(failure("pex:2"), "takes no parameters"));
}

TEST_CASE("HERALD_ALGORITHM replaces auto, and only auto") {
  const fresh_comm comm;
  {
    const variable setting{"HERALD_ALGORITHM", "nary:2,3,4"};
    CHECK(herald::notifier{comm}.description() == "nary:2,3,4");
    CHECK(herald::default_notifier(comm).description() == "nary:2,3,4");
    CHECK(herald::notifier{comm, herald::algo::nbx{}}.description() == "nbx");
  }
  const variable setting{"HERALD_ALGORITHM", rank() == ranks() - 1 ? "fastest" : ""};
  CHECK(mentions(error_of([&] { const herald::notifier n{comm}; }),
                 on_rank(ranks() - 1) + "HERALD_ALGORITHM=fastest: unknown algorithm"));
}
