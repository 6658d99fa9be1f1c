#include "halo/oracle.hpp"

#include <stdexcept>

namespace {

using test::check_blames_last_rank;
using test::is_last_rank;
using test::pattern;
using test::values;

std::string error_of(const std::function<void()>& call) {
  try {
    call();
  } catch (const herald::error& thrown) {
    return thrown.what();
  }
  return {};
}

TEST_CASE("a bad ghost is an error on every rank") {
  test::under_every_algorithm([](herald::notifier& n) {
    const auto check = [&](const char* cause, int count, const std::vector<long>& owners,
                           const std::vector<long>& indices) {
      check_blames_last_rank(cause, [&] {
        is_last_rank() ? herald::halo{n, count, owners, indices} : herald::halo{n, 4, {0}, {3}};
      });
    };
    check("owner -1 of ghost 1 is out of range", 4, {0, -1}, {0, 0});
    check("owner 4294967296 of ghost 0", 4, {1L << 32}, {0});
    check("index -2 of ghost 0 is negative", 4, {0}, {-2});
    check("index 4, of a ghost on rank", 4, {0, 0}, {1, 4});
    check("2 owners have 1 indices", 4, {0, 0}, {1});
    check("the owned count -4 is negative", -4, {}, {});
    const pattern p = pattern::ring(3);
    p.check(p.make(n), 0);
  });
}

TEST_CASE("an id that nobody owns, or that is owned twice, is an error on every rank") {
  test::on_both_paths([](herald::notifier& n) {
    const auto check = [&](const char* cause, const std::vector<int>& owned, const std::vector<int>& ghosts) {
      check_blames_last_rank(cause, [&] {
        is_last_rank() ? herald::halo::from_ids(n, owned, ghosts) : herald::halo::from_ids(n, {n.rank()}, {});
      });
    };
    check("nobody owns id -7 of ghost 1", {500}, {500, -7});
    check("id 500 is owned twice", {500, 501, 500}, {});
    if (n.size() > 1) check("id 0 is owned twice: as entry 1 here, and as entry 0 of rank 0", {500, 0}, {});
  });
}

TEST_CASE("bad input to an exchange throws on its rank, and on those that expect data from it") {
  test::on_both_paths([](herald::notifier& n) {
    const int last = n.size() - 1;
    for (const pattern& p : {pattern::ring(3), pattern::chain(9'000), pattern::random(400)}) {
      const herald::halo h = p.make(n);
      const auto check = [&](const std::string& error, bool concerned, const std::string& cause) {
        const std::string expected = "rank " + std::to_string(last) + ": " + cause;
        CAPTURE(error);
        CHECK((concerned || is_last_rank() ? error.find(expected) != std::string::npos : error.empty()));
      };
      for (int step = 0; step < 3; ++step) {
        values owned = p.owned(step);
        values ghosts = p.ghosts(step);
        if (is_last_rank()) ghosts.push_back(0);
        const bool gets_ghosts = p.has_ghost(n.rank(), last);
        check(error_of([&] { h.update(owned, ghosts); }), gets_ghosts, "ghosts has");
        if (!gets_ghosts && !is_last_rank()) CHECK((ghosts == p.updated(step)));

        ghosts = p.ghosts(step);
        if (is_last_rank()) owned.push_back(0);
        const values before = owned;
        herald::pending_exchange exchange = h.start_accumulate(ghosts, owned, test::in_order);
        while (step == 1 && !exchange.test()) continue;
        const bool gets_terms = p.has_ghost(last, n.rank());
        check(error_of([&] { exchange.wait(); }), gets_terms, "owned has");
        CHECK((owned == (gets_terms || is_last_rank() ? before : p.accumulated(step))));
        p.check(h, -step);
      }
    }
  });
}

TEST_CASE("arrays that overlap, and a width that overflows, are bad input") {
  const herald::notifier n{MPI_COMM_WORLD};
  const herald::halo h{n, 2, {n.rank(), n.rank()}, {1, 0}};
  values x(4);
  const std::span all{x};
  CHECK_THROWS_WITH(h.update(all.first(2), all.subspan(1, 2)), doctest::Contains("owned and ghosts overlap"));
  const herald::halo_field field{all.first(2), all.last(2)};
  CHECK_THROWS_WITH(h.update(field, field), doctest::Contains("two fields overlap"));
  CHECK_THROWS_WITH(h.update(all.first(2), all.last(2), (std::size_t{1} << 60) + 1),
                    doctest::Contains("do not make 2 entries"));
}

TEST_CASE("neighbours whose calls differ throw, and the next call works") {
  SKIP_UNLESS(test::ranks() > 1);
  test::on_both_paths([](herald::notifier& n) {
    const bool concerned = n.rank() == 0 || n.rank() >= n.size() - 2;
    for (const pattern& p : {pattern::ring(3), pattern::ring(1'000)}) {
      const herald::halo h = p.make(n);
      int step = 0;
      const auto check = [&](const char* cause, const std::function<void()>& odd_call) {
        const std::string error = error_of([&] { is_last_rank() ? odd_call() : p.check_update(h, step); });
        CAPTURE(error);
        CHECK((concerned ? error.find(cause) != std::string::npos : error.empty()));
        p.check(h, ++step);
      };
      for (const std::size_t width : {0, 2, 20, 2}) {
        check("the width differs", [&] { p.check_update(h, step, width); });
      }
      std::vector<float> ghosts(2 * h.ghost_count());
      std::vector<float> owned(2 * h.owned_count());
      check("the element size differs", [&] { h.update(owned, ghosts, 2); });
      check("the call differs", [&] { h.accumulate(ghosts, owned, std::plus{}, 2); });
      values more = p.ghosts(0);
      check("number of fields",
            [&] { h.update(herald::halo_field{owned, ghosts, 2}, herald::halo_field{p.owned(0), more}); });
    }
  });
}

TEST_CASE("data that nobody expected never turns up later") {
  SKIP_UNLESS(test::ranks() > 1);
  test::on_both_paths([](herald::notifier& n) {
    const pattern p{2, [](int r, test::ghost_list& list) { list.add(1, 0, r == 0 ? 2 : 0); }};
    const herald::halo h = p.make(n);
    for (int step = 0; step < 3; ++step) {
      values owned = p.owned(99);
      values ghosts = p.ghosts(99);
      n.rank() == 0 ? h.accumulate(ghosts, owned, test::in_order) : h.update(owned, ghosts);
      p.check(h, step);
    }
  });
}

TEST_CASE("an exception from the operation reaches only its caller") {
  test::on_both_paths([](herald::notifier& n) {
    const pattern p = pattern::ring(3);
    const herald::halo h = p.make(n);
    const auto op = [](std::uint64_t a, std::uint64_t b) {
      return is_last_rank() ? throw std::domain_error{"no"} : test::in_order(a, b);
    };
    for (int step = 0; step < 3; ++step) {
      values totals = p.owned(step);
      if (is_last_rank()) {
        CHECK_THROWS_AS(h.accumulate(p.ghosts(step), totals, op), std::domain_error);
      } else {
        h.accumulate(p.ghosts(step), totals, op);
        CHECK((totals == p.accumulated(step)));
      }
      p.check(h, -step);
    }
  });
}

}  // namespace
