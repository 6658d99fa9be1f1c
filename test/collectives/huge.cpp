#include "collectives/support.hpp"

namespace {

using namespace test;

TEST_CASE("counts above 2^31 are reduced and broadcast") {
  const auto value_at = [](std::size_t i) { return static_cast<unsigned char>(i % 251); };
  under_both_kinds([&](herald::notifier& n) {
    std::vector<unsigned char> data((std::size_t{1} << 31) + 1'001);
    for (std::size_t i = 0; i < data.size(); ++i) data[i] = value_at(i);
    const int root = ranks() - 1;
    herald::reduce(n, data, data, std::plus<>{}, root);
    herald::broadcast(n, data, root);

    std::size_t wrong = 0;
    for (std::size_t i = 0, factor = ranks(); i < data.size(); ++i) {
      if (data[i] != static_cast<unsigned char>(value_at(i) * factor)) ++wrong;
    }
    CHECK(wrong == 0);
  });
}

}  // namespace
