#include "harness/recorded_calls.hpp"

#include <herald/error.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <set>

namespace herald::harness {
namespace {

namespace format = detail::recording_format;

class record_reader {
 public:
  record_reader(std::string path, int rank, int ranks) : path_{std::move(path)}, rank_{rank}, ranks_{ranks} {}

  recorded_calls read(std::ifstream& file) {
    recorded_calls all{.has_file = true, .end = read_records(file)};
    while (next_ < records_.size()) {
      const auto kind = static_cast<recorded_kind>(
          number_below(static_cast<int>(recorded_kind::bad_input) + 1, "kind of record"));
      if (kind == recorded_kind::communicator) {
        all.communicators.push_back(read_communicator());
      } else {
        all.calls.push_back(read_call(kind, all.communicators));
      }
    }
    return all;
  }

 private:
  format::ending read_records(std::ifstream& file) {
    format::header head{};
    file.read(reinterpret_cast<char*>(&head), sizeof head);
    require(file.good(), "it is cut short");
    if (!std::ranges::equal(head.signature_text, format::signature))
      throw error{path_ + " is not a recording of herald's, or is damaged"};
    if (head.format != format::version) {
      throw error{fmt::format("{} has format {}, and this herald reads format {}", path_, head.format,
                              format::version)};
    }
    if (head.ranks != static_cast<std::uint32_t>(ranks_)) {
      throw error{fmt::format("{} was recorded on {} ranks, and this run has {}", path_, head.ranks, ranks_)};
    }
    require(head.rank == static_cast<std::uint32_t>(rank_), "it is another rank's");
    require(head.end <= format::ending::disk_full, "its header is impossible");

    const auto length = static_cast<std::uint32_t>(head.length_and_checksum);
    require(length <= std::filesystem::file_size(path_) - sizeof head, "it is cut short");
    records_.resize(length);
    file.read(reinterpret_cast<char*>(records_.data()), length);
    require(
        file.good() && format::checksum(format::empty_checksum, records_) == head.length_and_checksum >> 32,
        "its checksum is wrong");
    return head.end;
  }

  recorded_communicator read_communicator() {
    recorded_communicator read{number()};
    require(read.id != 0 && ids_.insert(read.id).second, "a communicator's id is impossible");
    for (std::uint64_t runs = number(); runs > 0; --runs) {
      auto member = static_cast<int>(number_below(ranks_, "rank"));
      const std::uint64_t room = ranks_ - std::max<std::uint64_t>(member, read.members.size());
      for (std::uint64_t left = number_below(room + 1, "number of ranks"); left > 0; --left)
        read.members.push_back(member++);
    }
    const std::set distinct(read.members.begin(), read.members.end());
    require(distinct.size() == read.members.size() && distinct.contains(rank_),
            "a communicator's ranks are impossible");
    return read;
  }

  recorded_call read_call(recorded_kind kind, std::span<const recorded_communicator> communicators) {
    constexpr std::uint64_t beyond_any_length = std::uint64_t{1} << 44;
    recorded_call read{kind, number_below(communicators.size(), "communicator")};
    const std::vector<int>& members = communicators[read.communicator].members;
    if (kind == recorded_kind::payload) read.payload_bytes = number_below(beyond_any_length, "length");
    const bool has_lengths = kind != recorded_kind::notify && kind != recorded_kind::payload;
    read.messages.resize(number_below(records_.size() - next_, "number of messages"));
    for (recorded_message& each : read.messages) {
      each = {members[number_below(members.size(), "receiver")],
              has_lengths ? number_below(beyond_any_length, "length") : read.payload_bytes};
    }
    return read;
  }

  std::uint64_t number() {
    std::uint64_t value = 0;
    for (int shift = 0;; shift += 7) {
      require(next_ < records_.size() && shift < 64, "a record is unfinished");
      value |= std::uint64_t{records_[next_] & 0x7fU} << shift;
      if (records_[next_++] < 0x80) return value;
    }
  }

  std::uint64_t number_below(std::uint64_t bound, std::string_view what) {
    const std::uint64_t value = number();
    if (value >= bound) require(false, fmt::format("{} is an impossible {}", value, what));
    return value;
  }

  void require(bool condition, std::string_view cause) const {
    if (!condition) throw error{fmt::format("the recording {} is damaged: {}", path_, cause)};
  }

  std::string path_;
  int rank_;
  int ranks_;
  std::vector<std::uint8_t> records_;
  std::size_t next_ = 0;
  std::set<std::uint64_t> ids_;
};

}  // namespace

recorded_calls read_recorded_calls(const std::string& path, int rank, int ranks) {
  const std::string own_path = format::file_of(path, rank);
  std::ifstream file{own_path, std::ios::binary};
  if (file) return record_reader{own_path, rank, ranks}.read(file);
  if (errno == ENOENT) return {};
  throw error{fmt::format("cannot read {}: {}", own_path, std::strerror(errno))};
}

}  // namespace herald::harness
