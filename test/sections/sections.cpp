#include <doctest/doctest.h>
#include <herald/herald.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <random>
#include <vector>

#include "support/world.hpp"

namespace {

using herald::section_info;
using herald::section_reader;
using herald::section_type;
using herald::section_writer;
using bytes = std::vector<std::byte>;

struct alignas(16) node {
  double x;
  std::int32_t id;
  std::int32_t flags;
  bool operator==(const node&) const = default;
};

template <class T>
T value_at(std::size_t i, int seed) {
  if constexpr (std::is_same_v<T, bool>) {
    return (i + seed) % 3 == 0;
  } else if constexpr (std::is_same_v<T, node>) {
    return {0.5 * static_cast<double>(i), seed, -seed};
  } else {
    return static_cast<T>(static_cast<std::int64_t>((i + 1) * 0x9E3779B97F4A7C15 + seed));
  }
}

// Writes and checks sections of one type.
struct kind {
  void (*write)(section_writer&, int receiver, std::size_t count, int seed);
  void (*check)(section_reader&, std::size_t count, int seed);
};

template <class T, section_type Type>
constexpr kind kind_of{[](section_writer& writer, int receiver, std::size_t count, int seed) {
                         std::array<T, 100> values{};
                         for (std::size_t i = 0; i < count; ++i) values[i] = value_at<T>(i, seed);
                         writer.append(receiver, std::span{values}.first(count));
                       },
                       [](section_reader& reader, std::size_t count, int seed) {
                         const section_info described = reader.peek();
                         const std::span<const T> values = reader.read<T>();
                         CHECK(described == section_info{Type, sizeof(T), count});
                         CHECK(reinterpret_cast<std::uintptr_t>(values.data()) % 16 == 0);
                         REQUIRE(values.size() == count);
                         for (std::size_t i = 0; i < count; ++i) CHECK((values[i] == value_at<T>(i, seed)));
                       }};

constexpr std::size_t primitives = 8;
constexpr std::array kinds{
    kind_of<std::byte, section_type::byte>,       kind_of<char, section_type::character>,
    kind_of<std::int16_t, section_type::int16>,   kind_of<std::int32_t, section_type::int32>,
    kind_of<std::int64_t, section_type::int64>,   kind_of<bool, section_type::boolean>,
    kind_of<float, section_type::float32>,        kind_of<double, section_type::float64>,
    kind_of<std::int8_t, section_type::int8>,     kind_of<std::uint8_t, section_type::uint8>,
    kind_of<std::uint16_t, section_type::uint16>, kind_of<std::uint32_t, section_type::uint32>,
    kind_of<std::uint64_t, section_type::uint64>, kind_of<node, section_type::structure>,
};

struct planned_section {
  int receiver;
  const kind* type;
  std::size_t count;
  int seed;
};

std::vector<planned_section> random_plan(unsigned seed, int receivers, std::size_t sections) {
  std::mt19937 random{seed};
  std::vector<planned_section> plan(sections);
  for (planned_section& next : plan) {
    next = {static_cast<int>(random() % receivers), &kinds[random() % kinds.size()], random() % 20,
            static_cast<int>(random() % 1000)};
  }
  return plan;
}

void write(section_writer& writer, const std::vector<planned_section>& plan) {
  for (const auto& [receiver, type, count, seed] : plan) type->write(writer, receiver, count, seed);
}

void check(std::span<const std::byte> message, const std::vector<planned_section>& plan) {
  section_reader reader{message};
  for (const planned_section& next : plan) next.type->check(reader, next.count, next.seed);
  CHECK(reader.done());
}

bytes only_message(section_writer& writer) {
  const std::span values = writer.pack().values;
  return {values.begin(), values.end()};
}

void skip_all(std::span<const std::byte> message) {
  for (section_reader reader{message}; !reader.done();) reader.skip();
}

}  // namespace

TEST_CASE("eight sections of 100 elements, one of each primitive type, reach every rank") {
  herald::notifier n{MPI_COMM_WORLD};
  section_writer writer;
  for (int to = 0; to < n.size(); ++to) {
    for (std::size_t k = 0; k < primitives; ++k) kinds[k].write(writer, to, 100, 31 * n.rank() + to);
  }
  const herald::inbox<std::byte> in = writer.send(n);
  CHECK(n.counters().calls == 1);
  CHECK(writer.empty());
  REQUIRE(in.size() == static_cast<std::size_t>(n.size()));
  for (const auto [sender, message] : in) {
    section_reader reader{message};
    for (std::size_t k = 0; k < primitives; ++k) kinds[k].check(reader, 100, 31 * sender + n.rank());
    CHECK(reader.done());
  }
}

TEST_CASE("random sections for receivers in any order, round after round") {
  herald::notifier n{MPI_COMM_WORLD};
  section_writer writer;
  herald::inbox<std::byte> in;
  for (unsigned round = 0; round < 20; ++round) {
    const auto plan_of = [&](int rank) { return random_plan(100 * round + rank, n.size(), 3 * round); };
    write(writer, plan_of(n.rank()));
    writer.send(n, in);
    std::size_t arrived = 0;
    for (int sender = 0; sender < n.size(); ++sender) {
      std::vector plan = plan_of(sender);
      std::erase_if(plan, [&](const planned_section& next) { return next.receiver != n.rank(); });
      if (plan.empty()) continue;
      REQUIRE(arrived < in.size());
      CHECK(in.senders()[arrived] == sender);
      check(in[arrived++], plan);
    }
    CHECK(arrived == in.size());
  }
}

TEST_CASE("a bad receiver throws on every rank, and the sections are kept") {
  herald::notifier n{MPI_COMM_WORLD};
  section_writer writer;
  writer.push(n.rank() == 0 ? n.size() : 0, 1.5);
  CHECK_THROWS_AS(writer.send(n), herald::error);
  const bytes kept = only_message(writer);
  CHECK(section_reader{kept}.read_one<double>() == 1.5);
}

TEST_CASE("strings, single values and sections written in place are read without a copy") {
  section_writer writer;
  writer.append_string(0, std::string_view{"a\0b", 3});
  writer.append_string(0, "");
  writer.push(0, node{1.5, 2, 3});
  const std::span<long long> room = writer.extend<long long>(0, 3);
  std::ranges::fill(room, -7);

  section_reader reader{writer.pack().values};
  CHECK(reader.peek() == section_info{section_type::string, 1, 3});
  CHECK((reader.read_string() == std::string_view{"a\0b", 3}));
  CHECK(reader.read_string().empty());
  CHECK(reader.read_one<node>() == node{1.5, 2, 3});
  const std::span<const long long> view = reader.read<long long>();
  CHECK(view.data() == room.data());
  CHECK(std::ranges::count(view, -7) == 3);
  CHECK_THROWS_AS(writer.extend<double>(0, SIZE_MAX / 8 + 2), herald::error);
}

TEST_CASE("a message does not depend on what the writer held before") {
  section_writer used;
  used.append(0, bytes(200, std::byte{0xFF}));
  used.clear();
  section_writer fresh;
  for (section_writer* writer : {&used, &fresh}) writer->append_string(0, "seventeen letters");
  CHECK(only_message(used) == only_message(fresh));
}

TEST_CASE("a wrong read names both types, and the right one still works") {
  section_writer writer;
  writer.append(0, std::vector<std::int32_t>{1, 2});
  writer.push(0, node{});
  section_reader reader{writer.pack().values};
  CHECK_THROWS_WITH_AS(reader.read<float>(), "herald: section 0 holds 2 x int32, but was read as float32",
                       herald::error);
  CHECK_THROWS_AS(reader.read<std::uint32_t>(), herald::error);
  CHECK_THROWS_AS(reader.read_string(), herald::error);
  CHECK_THROWS_WITH(reader.read_one<std::int32_t>(), doctest::Contains("read as one value"));
  CHECK(reader.read<std::int32_t>()[1] == 2);
  using triple = std::array<float, 3>;
  CHECK_THROWS_WITH(
      reader.read<triple>(),
      "herald: section 1 holds 1 x structure of 16 bytes, but was read as structure of 12 bytes");
  reader.skip();
  CHECK_THROWS_WITH_AS(reader.read<char>(), "herald: section 2 is past the end of the message",
                       herald::error);
  CHECK_THROWS_AS(reader.peek(), herald::error);
  CHECK_THROWS_AS(reader.skip(), herald::error);
}

TEST_CASE("random section lists are refused when truncated at any length") {
  for (unsigned seed = 0; seed < 8; ++seed) {
    const std::vector plan = random_plan(100 * seed + test::rank(), 1, 1 + seed);
    section_writer writer;
    write(writer, plan);
    const bytes whole = only_message(writer);
    check(whole, plan);
    for (auto end = whole.begin(); end != whole.end(); ++end) {
      CHECK_THROWS_WITH_AS(skip_all(bytes(whole.begin(), end)), doctest::Contains("cut short"),
                           herald::error);
    }
  }
}

TEST_CASE("damage to any bit of a header or to a boolean is found") {
  section_writer writer;
  writer.append(0, std::array{true, false, true});
  const bytes whole = only_message(writer);
  constexpr std::size_t headers = 32;
  for (std::size_t bit = 0; bit < 8 * headers; ++bit) {
    bytes damaged = whole;
    damaged[bit / 8] ^= std::byte{1} << bit % 8;
    CHECK_THROWS_WITH_AS(skip_all(damaged), doctest::Contains("damaged"), herald::error);
    CHECK_THROWS_WITH_AS(section_reader{damaged}.read<bool>(), doctest::Contains("damaged"), herald::error);
  }

  bytes damaged = whole;
  damaged[headers + 2] = std::byte{2};
  CHECK_THROWS_WITH(section_reader{damaged}.read<bool>(), doctest::Contains("neither 0 nor 1"));

  bytes shifted = whole;
  shifted.insert(shifted.begin(), 8, std::byte{});
  CHECK_THROWS_WITH(skip_all(std::span{shifted}.subspan(8)), doctest::Contains("aligned"));
}
