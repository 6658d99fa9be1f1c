#include <herald/directory.hpp>

#include "base/grouping.hpp"
#include "base/item_size.hpp"
#include "helpers/id_table.hpp"
#include "helpers/transfer.hpp"
#include "pipeline/communicator.hpp"
#include "pipeline/inbox_storage.hpp"

#include <cstring>
#include <string>

namespace herald::detail {

namespace {
constexpr std::size_t id_bytes = sizeof(std::uint64_t);
}

struct raw_directory::state {
  state(const notifier& on, std::span<const std::byte> missing) : n{on}, table{missing} {
    const std::scoped_lock guard{home().lock};
    home().unused_directories.push_back(this);
  }
  state(const state&) = delete;
  state& operator=(const state&) = delete;
  ~state() { leave_unused(); }

  communicator& home() const { return *state_of(n)->home; }

  /// Tells directories apart, in case ranks use different ones in one call. Making one is local, so until its
  /// first call it is known only by its place among the unused ones.
  std::uint64_t identity() const {
    if (first_call != 0) return first_call;
    const std::scoped_lock guard{home().lock};
    return -1 - (std::ranges::find(home().unused_directories, this) - home().unused_directories.begin());
  }

  void leave_unused() const {
    const std::scoped_lock guard{home().lock};
    std::erase(home().unused_directories, this);
  }

  /// Runs a collective call, and then gives its scratch memory to the cache.
  template <class Body>
  void collective_call(Body body) {
    const auto release = [](state* used) {
      used->homes.release();
      used->by_home.release();
      used->staged.release();
      used->entries.release();
      inbox_storage::trim(used->arrived);
    };
    const std::unique_ptr<state, decltype(release)> at_the_end{this, release};
    collectively("directory", body);
  }

  notifier n;
  id_table table;
  std::uint64_t first_call = 0;

  // Kept between calls only for their memory.
  buffer<int> homes;
  grouping by_home;
  std::vector<int> receivers;
  std::vector<std::size_t> offsets;
  byte_buffer staged;
  byte_buffer entries;
  raw_inbox arrived;

  /// Sends entry i to the home of ids[i], and fills `arrived`.
  void send_home(operation_name operation, std::span<const std::uint64_t> ids, const std::byte* sent,
                 std::size_t entry_bytes, std::string_view fault = {}) {
    const std::uint64_t ranks = n.size();
    homes.reset(ids.size());
    for (std::size_t i = 0; i < ids.size(); ++i) {
      homes[i] = static_cast<int>((hash_of(ids[i]) >> 32) * ranks >> 32);
    }
    by_home.assign(homes, n.size());

    std::byte* const grouped = staged.reset(ids.size() * entry_bytes);
    by_home.measure({entry_bytes});
    receivers.clear();
    offsets.assign(1, 0);
    for (const grouping::group& g : by_home.groups()) {
      by_home.place(g, grouped + offsets.back() * entry_bytes);
      receivers.push_back(g.owner);
      offsets.push_back(offsets.back() + g.count);
    }
    by_home.scatter(sent, {entry_bytes});

    const collective_arguments arguments{
        operation, {{{"size of an entry", table.entry_bytes()}, {"directory", identity()}}}};
    detail::run(n,
                {.kind = call_kind::payloadv,
                 .receivers = receivers,
                 .values = {grouped, ids.size() * entry_bytes},
                 .element_size = entry_bytes,
                 .alignment = id_bytes,
                 .offsets = offsets,
                 .fault = fault,
                 .arguments = &arguments},
                {.messages = &arrived});
    if (first_call != 0) return;
    first_call = call_number(*state_of(n));
    leave_unused();
  }

  /// Sends each id to its home, and returns those whose home is here.
  std::span<const std::uint64_t> send_home(operation_name operation, std::span<const std::uint64_t> ids) {
    send_home(operation, ids, std::as_bytes(ids).data(), id_bytes);
    return {reinterpret_cast<const std::uint64_t*>(arrived.values().data()), arrived.offsets().back()};
  }
};

raw_directory::raw_directory(const notifier& n, std::span<const std::byte> missing)
    : state_{new state{n, missing}} {}

void raw_directory::release::operator()(state* released) const noexcept { delete released; }

void raw_directory::store(std::span<const std::uint64_t> ids, std::span<const std::byte> records,
                          bool replace) {
  state& s = *state_;
  s.collective_call([&] {
    const std::size_t record_bytes = s.table.record_bytes();
    std::string fault;
    if (records.size() != ids.size() * record_bytes) {
      fault = std::to_string(ids.size()) + " ids have " + std::to_string(records.size() / record_bytes) +
              " values";
      ids = {};
    }

    std::byte* entry = s.entries.reset(ids.size() * s.table.entry_bytes());
    with_item_size(record_bytes, [&](auto bytes) {
      for (std::size_t i = 0; i < ids.size(); ++i, entry += id_bytes + bytes)
        std::memcpy(detail::store(entry, ids[i]), &records[i * bytes], bytes);
    });
    s.send_home(replace ? operation_name{"directory::update"} : operation_name{"directory::insert"}, ids,
                s.entries.data(), s.table.entry_bytes(), fault);
    s.table.store(s.arrived.values(), replace);
  });
}

void raw_directory::erase(std::span<const std::uint64_t> ids) {
  state_->collective_call([&] { state_->table.erase(state_->send_home("directory::erase", ids)); });
}

void raw_directory::find(std::span<const std::uint64_t> ids, const output& out) const {
  state& s = *state_;
  s.collective_call([&] {
    const item_layout layout{s.table.record_bytes()};
    const std::span<const std::uint64_t> asked = s.send_home("directory::find", ids);
    std::byte* const answers = s.staged.reset(asked.size() * layout.unit);
    s.table.find(asked, answers);

    schedule steps{*state_of(s.n), {"directory::find", {{{"value size", layout.unit}}}}};
    send_back(steps, s.by_home, {s.arrived.senders(), s.arrived.offsets()}, {answers, layout},
              {out.resize(out.vector, ids.size()).data(), layout});
  });
}

std::size_t raw_directory::local_size() const { return state_->table.size(); }

}  // namespace herald::detail
