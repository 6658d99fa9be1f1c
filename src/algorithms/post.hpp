#pragma once

#include <herald/algorithm.hpp>

#include "base/parcel.hpp"
#include "base/verdict.hpp"
#include "mpi/mailer.hpp"

#include <optional>
#include <string>
#include <vector>

namespace herald::detail {

/// Decides which way through a node is quickest.
enum class data_kind {
  fresh,    ///< Just written, and bound for an inbox.
  blocks,   ///< Of a schedule, which may want to read them where they arrive.
  at_rest,  ///< See `schedule::prefer_single_copy`.
};

/// What the pipeline and an algorithm pass to each other. A communicator reuses one for all its calls.
struct post {
  std::vector<parcel> outgoing;  ///< By ascending receiver; never this rank.
  std::optional<parcel> own;     ///< For this rank itself; the pipeline delivers it.
  std::vector<parcel> incoming;  ///< In any order.
  verdict agreed;                ///< This rank's own before routing, and everyone's after.
  verdict previous;              ///< Of the last call that all ranks agreed on.
  std::string cause;             ///< What is wrong with this rank's input.
  std::string suspicion;         ///< The same, unless another rank's fault explains it.

  std::optional<std::size_t> inline_bytes;
  data_kind data = data_kind::fresh;
  const superset_callback* callback = nullptr;

  mailer mail;

  /// Lists a parcel. Receivers come in ascending order.
  [[gnu::always_inline]] void add(int from, int to, record label, const std::byte* content) {
    parcel& item = to == from ? own.emplace() : outgoing.emplace_back();
    item = {{label.size, label.bytes, label.messages, true, label.tabled, from, to, to}, content};
    if (to == from) return;
    agreed.receivers = magnitude(outgoing.size());
    agreed.size = std::max(agreed.size, magnitude(label.bytes));
  }

  /// Decides whose content rides along: up to the user's limit, or else `preferred`; never above `most`.
  void carry(std::size_t preferred, std::size_t most = SIZE_MAX) {
    const std::size_t limit = std::min(inline_bytes.value_or(preferred), most);
    for (parcel& item : outgoing) {
      if (item.label.size <= limit) continue;
      item.label.carried = false;
      agreed.set(verdict::bulk);
    }
  }

  void list_uncarried(transfers& bulk) const {
    bulk.sends.clear();
    for (const auto& [label, content] : outgoing) {
      if (!label.carried) bulk.sends.push_back({label.to, content, label.size});
    }
  }

  [[gnu::noinline]] void blame(std::string text) {
    agreed.set(verdict::fault);
    if (cause.empty()) cause = std::move(text);
  }

  void suspect(std::string text) {
    if (suspicion.empty()) suspicion = std::move(text);
  }
};

}  // namespace herald::detail
