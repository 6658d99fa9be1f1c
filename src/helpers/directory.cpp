#include <herald/detail/schedule.hpp>
#include <herald/directory.hpp>

#include "helpers/grouping.hpp"
#include "helpers/id_table.hpp"
#include "helpers/transfer.hpp"

#include <cstring>
#include <string>

namespace herald::detail {

namespace {
constexpr std::size_t id_bytes = sizeof(std::uint64_t);
}

struct raw_directory::state {
  notifier n;
  id_table table;

  // Kept between calls only for their memory.
  std::vector<int> homes;
  grouping by_home;
  std::vector<int> receivers;
  std::vector<std::size_t> offsets;
  std::vector<std::byte> staged;
  raw_inbox arrived;

  /// Sends entry i to the home of ids[i], and fills `arrived`.
  void send_home(operation_name operation, std::span<const std::uint64_t> ids, const std::byte* entries,
                 std::size_t entry_bytes, std::string_view fault = {}) {
    const std::uint64_t ranks = n.size();
    homes.resize(ids.size());
    for (std::size_t i = 0; i < ids.size(); ++i) {
      homes[i] = static_cast<int>((hash_of(ids[i]) >> 32) * ranks >> 32);
    }
    by_home.assign(homes, n.size());

    std::byte* const grouped = room(ids.size() * entry_bytes);
    by_home.measure({entry_bytes});
    receivers.clear();
    offsets.assign(1, 0);
    for (const grouping::group& g : by_home.groups()) {
      by_home.place(g, grouped + offsets.back() * entry_bytes);
      receivers.push_back(g.owner);
      offsets.push_back(offsets.back() + g.count);
    }
    by_home.scatter(entries, {entry_bytes});

    const terms agreed{operation, {{{"size of an entry", table.entry_bytes()}}}};
    detail::run(n,
                {.kind = call_kind::payloadv,
                 .receivers = receivers,
                 .values = {grouped, ids.size() * entry_bytes},
                 .element_size = entry_bytes,
                 .alignment = id_bytes,
                 .offsets = offsets,
                 .fault = fault,
                 .agreed = &agreed},
                {.messages = &arrived});
  }

  /// Sends each id to its home, and returns those whose home is here.
  std::span<const std::uint64_t> send_home(operation_name operation, std::span<const std::uint64_t> ids) {
    send_home(operation, ids, std::as_bytes(ids).data(), id_bytes);
    return {reinterpret_cast<const std::uint64_t*>(arrived.values().data()), arrived.offsets().back()};
  }

  std::byte* room(std::size_t bytes) {
    if (staged.size() < bytes) staged.resize(bytes);
    return staged.data();
  }
};

raw_directory::raw_directory(const notifier& n, std::span<const std::byte> missing)
    : state_{new state{n, id_table{missing}}} {}

void raw_directory::release::operator()(state* released) const noexcept { delete released; }

void raw_directory::store(std::span<const std::uint64_t> ids, std::span<const std::byte> records,
                          bool replace) {
  id_table& table = state_->table;
  const std::size_t record_bytes = table.record_bytes();
  std::string fault;
  if (records.size() != ids.size() * record_bytes) {
    fault =
        std::to_string(ids.size()) + " ids have " + std::to_string(records.size() / record_bytes) + " values";
    ids = {};
  }

  std::vector<std::byte> entries(ids.size() * table.entry_bytes());
  for (std::size_t i = 0; i < ids.size(); ++i) {
    std::byte* const entry = &entries[i * table.entry_bytes()];
    std::memcpy(entry, &ids[i], id_bytes);
    std::memcpy(entry + id_bytes, &records[i * record_bytes], record_bytes);
  }
  state_->send_home(replace ? operation_name{"directory::update"} : operation_name{"directory::insert"}, ids,
                    entries.data(), table.entry_bytes(), fault);
  table.store(state_->arrived.values(), replace);
}

void raw_directory::erase(std::span<const std::uint64_t> ids) {
  state_->table.erase(state_->send_home("directory::erase", ids));
}

void raw_directory::find(std::span<const std::uint64_t> ids, const output& out) const {
  state& s = *state_;
  const item_layout layout{s.table.record_bytes()};
  const std::span<const std::uint64_t> asked = s.send_home("directory::find", ids);
  std::byte* const answers = s.room(asked.size() * layout.unit);
  s.table.find(asked, answers);

  schedule steps{s.n, {"directory::find", {{{"value size", layout.unit}}}}};
  send_back(steps, s.by_home, {s.arrived.senders(), s.arrived.offsets()}, {answers, layout},
            {out.resize(out.vector, ids.size()).data(), layout});
}

std::size_t raw_directory::local_size() const { return state_->table.size(); }

}  // namespace herald::detail
