#include "dealt_file.hpp"

#include <fmt/core.h>
#include <herald/error.hpp>

#include <algorithm>
#include <utility>

#include "harness/world.hpp"

namespace herald::files {

namespace {

constexpr std::size_t round_bytes = std::size_t{8} << 20;

// The lengths of nearly equal runs of whole lines.
std::vector<int> cut(std::string_view text, int pieces) {
  std::vector<int> lengths;
  for (; pieces > 0; --pieces) {
    const std::size_t end = text.find('\n', text.size() / pieces);
    lengths.push_back(static_cast<int>(end == std::string_view::npos ? text.size() : end + 1));
    text.remove_prefix(lengths.back());
  }
  return lengths;
}

}  // namespace

dealt_file::dealt_file(const world& ranks, std::string path) : world_{ranks}, path_{std::move(path)} {
  agree(next_.line, [&] {
    if (world_.rank == 0) file_.emplace(path_);
  });
}

void dealt_file::agree(const std::uint64_t& line, const std::function<void()>& step) const {
  std::string fault;
  try {
    step();
  } catch (const bad_line& cause) {
    fault = fmt::format("{}:{}: {}", path_, line - cause.lines_back, cause.what());
  } catch (const std::exception& cause) {
    fault = fmt::format("{}: {}", path_, cause.what());
  }

  // Lower ranks hold earlier lines, so the message is the same on any number of ranks.
  fault = harness::first_text(world_.comm, fault);
  if (!fault.empty()) throw error{fault};
}

bool dealt_file::deal() {
  std::string_view text;
  agree(next_.line, [&] {
    if (file_) text = file_->take_lines(round_bytes);
  });
  std::vector<int> lengths = cut(text, world_.size);
  MPI_Bcast(lengths.data(), world_.size, MPI_INT, 0, world_.comm);
  const std::vector<int> starts = starts_of(lengths);
  if (starts.back() == 0) return false;

  share_.resize(lengths[world_.rank]);
  MPI_Scatterv(text.data(), lengths.data(), starts.data(), MPI_CHAR, share_.data(), lengths[world_.rank],
               MPI_CHAR, 0, world_.comm);
  return true;
}

// Moves past everybody's share, and returns where this rank's begins.
dealt_file::position dealt_file::advance(position length) {
  const std::vector<position> lengths = world_.gather(length);
  position mine;
  for (int rank = 0; rank < world_.size; ++rank) {
    if (rank == world_.rank) mine = next_;
    next_.line += lengths[rank].line;
    next_.record += lengths[rank].record;
  }
  return mine;
}

}  // namespace herald::files
