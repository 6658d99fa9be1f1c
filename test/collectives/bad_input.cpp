#include "collectives/support.hpp"

#include <array>

namespace {

using namespace test;

constexpr std::plus<> plus;

struct mistake {
  const char* cause;  // Part of the message.
  std::function<void()> call;
};

// Each call must throw on every rank, leave `watched` alone, and do the next call no harm.
void check_refused(herald::notifier& n, const words& watched, std::initializer_list<mistake> mistakes) {
  const words before(watched.begin(), watched.end());
  int index = 0;
  for (const mistake& each : mistakes) {
    INFO("mistake ", index);
    CHECK_THROWS_WITH_AS(each.call(), doctest::Contains(each.cause), herald::error);
    CHECK(watched == before);
    ++index;
  }
  std::array count{1};
  herald::allreduce(n, count, count, plus);
  CHECK(count[0] == ranks());
}

TEST_CASE("one rank's bad argument throws on every rank") {
  under_every_algorithm([](herald::notifier& n) {
    const int last = ranks() - 1;
    const bool at_fault = rank() == last;
    const int root = at_fault ? ranks() : 0;
    const words in = input_of(rank(), 2 * ranks());
    words out(in.size(), 7);
    const std::span block = std::span{out}.first(2);
    const std::span short_out = std::span{out}.subspan(at_fault ? 1 : 0);
    const std::span short_in = std::span{in}.subspan(at_fault ? 1 : 0);
    const std::span two = std::span{in}.first(2);
    const std::vector<std::size_t> offsets(ranks() + 1);
    const std::span short_offsets = std::span{offsets}.subspan(at_fault ? 1 : 0);
    const std::string who = "rank " + std::to_string(last);

    check_refused(n, out,
                  {{"out of range", [&] { herald::broadcast(n, out, root); }},
                   {"root -1", [&] { herald::broadcast(n, out, -1); }},
                   {who.c_str(), [&] { herald::reduce(n, in, out, plus, root); }},
                   {"out of range", [&] { herald::scatter(n, in, block, root); }},
                   {"out of range", [&] { herald::gather(n, two, out, root); }},
                   {"out of range", [&] { herald::gatherv(n, in, root); }},
                   {"out of range", [&] { herald::scatterv(n, words{}, offsets, root); }},
                   {"out of range", [&] { herald::permute(n, in, out, at_fault ? -1 : rank()); }},
                   {"in has length", [&] { herald::scatter(n, short_in, block, last); }},
                   {"out has length", [&] { herald::gather(n, two, short_out, last); }},
                   {"out has length", [&] { herald::allgather(n, two, short_out); }},
                   {"out has length", [&] { herald::alltoall(n, in, short_out); }},
                   {"out has length", [&] { herald::permute(n, in, short_out, rank()); }},
                   {"out has length", [&] { herald::reduce(n, in, short_out, plus, last); }},
                   {"out has length", [&] { herald::allreduce(n, in, short_out, plus); }},
                   {"out has length", [&] { herald::scan(n, in, short_out, plus); }},
                   {"out has length", [&] { herald::exscan(n, in, short_out, plus); }},
                   {"out has length", [&] { herald::scan_array(n, in, short_out, plus); }},
                   {"offsets", [&] { herald::scatterv(n, words{}, short_offsets, last); }},
                   {"offsets", [&] { herald::alltoallv(n, words{}, short_offsets); }}});
  });
}

TEST_CASE("arguments that differ between ranks throw on every rank") {
  SKIP_UNLESS(ranks() > 1);
  under_every_algorithm([](herald::notifier& n) {
    const bool odd_one = rank() == ranks() - 1;
    const int root = odd_one ? 1 : 0;
    // So far apart that the ranks plan different schedules.
    const std::size_t length = odd_one ? 40'000 / ranks() * ranks() : ranks();
    const words in = input_of(rank(), length);
    words out(length, 7);
    const std::span same = std::span{out}.first(ranks());
    const std::span one = std::span{in}.first(1);
    const std::span share = std::span{in}.first(length / ranks());
    const std::vector<std::size_t> offsets(ranks() + 1);
    std::vector<float> floats(ranks());

    check_refused(
        n, out,
        {{"root", [&] { herald::broadcast(n, same, root); }},
         {"root", [&] { herald::gather(n, one, same, root); }},
         {"root", [&] { herald::reduce(n, same, same, plus, rank()); }},
         {"root", [&] { herald::gatherv(n, in, root); }},
         {"root", [&] { herald::scatterv(n, words{}, offsets, root); }},
         {"length", [&] { herald::broadcast(n, out, 0); }},
         {"length", [&] { herald::scatter(n, in, std::span{out}.first(share.size()), 0); }},
         {"length", [&] { herald::allgather(n, share, out); }},
         {"length", [&] { herald::alltoall(n, in, out); }},
         {"length", [&] { herald::allreduce(n, in, out, plus); }},
         {"length", [&] { herald::scan(n, in, out, plus); }},
         {"multiple", [&] { herald::alltoall(n, one, std::span{out}.first(1)); }},
         {"not a permutation", [&] { herald::permute(n, same, same, odd_one ? 0 : rank()); }},
         {"element size", [&] { odd_one ? herald::broadcast(n, floats, 0) : herald::broadcast(n, same, 0); }},
         {"element size",
          [&] { odd_one ? (void)herald::allgatherv(n, floats) : (void)herald::allgatherv(n, in); }},
         {"scan", [&] { odd_one ? herald::scan(n, same, same, plus) : herald::barrier(n); }}});
  });
}

}  // namespace
