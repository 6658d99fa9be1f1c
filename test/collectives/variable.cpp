#include "collectives/support.hpp"

namespace {

using namespace test;
using word_inbox = herald::inbox<std::uint64_t>;

// Some blocks are empty.
std::size_t length_of(int sender, int receiver, std::size_t scale) {
  return (3 * sender + receiver + 1) % 4 * scale;
}

std::vector<std::size_t> offsets_of(int sender, std::size_t scale) {
  std::vector<std::size_t> offsets{0};
  for (int to = 0; to < ranks(); ++to) offsets.push_back(offsets.back() + length_of(sender, to, scale));
  return offsets;
}

words block_of(int sender, int receiver, std::size_t scale) {
  return input_of(sender, length_of(sender, receiver, scale), offsets_of(sender, scale)[receiver]);
}

void check_one_from_each(const word_inbox& got, int block, std::size_t scale) {
  REQUIRE(got.size() == ranks());
  for (int from = 0; from < ranks(); ++from) {
    CHECK(got.senders()[from] == from);
    CHECK(same_bits(got[from], block_of(from, block, scale)));
  }
}

void check_all(herald::notifier& n, std::size_t scale) {
  INFO("scale ", scale);
  const std::vector<std::size_t> offsets = offsets_of(rank(), scale);
  const words blocks = input_of(rank(), offsets.back());
  const words first_block = block_of(rank(), 0, scale);

  for (const int root : some_roots()) {
    const word_inbox dealt = rank() == root || rank() % 2 == 0 ? herald::scatterv(n, blocks, offsets, root)
                                                               : herald::scatterv(n, words{}, {}, root);
    REQUIRE(dealt.size() == 1);
    CHECK(dealt.senders()[0] == root);
    CHECK(same_bits(dealt[0], block_of(root, rank(), scale)));

    const word_inbox gathered = herald::gatherv(n, first_block, root);
    CHECK(gathered.empty() == (rank() != root));
    if (rank() == root) check_one_from_each(gathered, 0, scale);
  }
  check_one_from_each(herald::allgatherv(n, first_block), 0, scale);
  check_one_from_each(herald::alltoallv(n, blocks, offsets), rank(), scale);
}

TEST_CASE("blocks of any length arrive without receive counts") {
  under_every_algorithm([](herald::notifier& n) {
    for (const std::size_t scale : {0, 1, 3, 200}) check_all(n, scale);
  });
  under_both_kinds([](herald::notifier& n) { check_all(n, 100'003 / ranks()); });
}

TEST_CASE("a variable-length collective may read the inbox that it fills") {
  under_both_kinds([](herald::notifier& n) {
    for (const std::size_t scale : {1, 500}) {
      const words mine = block_of(rank(), 0, scale);
      const int root = ranks() - 1;
      word_inbox box = herald::gatherv(n, mine, root);
      herald::scatterv(n, box.values(), box.offsets(), root, box);
      CHECK(same_bits(box.values(), mine));
      herald::allgatherv(n, box.values(), box);
      check_one_from_each(box, 0, scale);
      herald::alltoallv(n, box.values(), box.offsets(), box);
      CHECK(same_bits(box[0], mine));
      herald::gatherv(n, box[root], root, box);
      if (rank() == root) check_one_from_each(box, 0, scale);
    }
  });
}

}  // namespace
