// What only real nodes show. The virtual cluster runs these one by one.

#include "support/exchanges.hpp"
#include "support/world.hpp"

#include <doctest/doctest.h>

namespace stress {
namespace {

using namespace test;

std::string rsx_description() {
  herald::notifier n{MPI_COMM_WORLD, herald::algo::rsx{}};
  bool right = true;
  for (int round = 0; round < 50; ++round) right &= delivers(n, changing(n.size(), round, 100), round);
  CHECK(right);
  return n.description();
}

TEST_SUITE("cluster") {
  TEST_CASE("rsx with a window") { CHECK(rsx_description() == "rsx"); }
  TEST_CASE("rsx without a window") { CHECK(rsx_description() == "rsx (as pcx: MPI gave no window)"); }
}

}  // namespace
}  // namespace stress
