#pragma once

#include <herald/detail/export.h>
#include <herald/harness/pattern.hpp>
#include <herald/notifier.hpp>

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace herald::harness {

/// One rank's input to one call: values[offsets[i]] up to values[offsets[i + 1]] go to receivers[i].
struct request : outline {
  std::span<const int> receivers;
  std::span<const std::byte> values;
  std::span<const std::size_t> offsets;
  std::uint64_t round = 0;
  const std::function<void()>* delay = nullptr;
  std::span<const int> known_senders;  ///< Ascending. Only where `senders_known` is set.

  std::span<const std::byte> message(std::size_t i) const {
    return values.subspan(offsets[i], offsets[i + 1] - offsets[i]);
  }

  /// Call this between the stages of a protocol: a checking run then makes ranks late there.
  void stage() const {
    if (delay != nullptr) (*delay)();
  }
};

/// One rank's result. All contenders write to the same one, so none has to keep memory of its own.
struct response {
  std::vector<int> senders;   ///< For notify: ascending, each once.
  inbox<std::byte> messages;  ///< For the payload calls: by sender, then as each sender listed them.

  /// Lays out `messages`, and returns the room for all of them end to end.
  std::span<std::byte> allocate(std::span<const int> from, std::span<const std::size_t> lengths) {
    std::size_t total = 0;
    for (const std::size_t length : lengths) total += length;
    detail::raw_inbox& raw = messages.raw();
    raw.reset(from.size(), total, 1);
    raw.offsets()[0] = 0;
    for (std::size_t i = 0; i < from.size(); ++i) {
      raw.senders()[i] = from[i];
      raw.offsets()[i + 1] = raw.offsets()[i] + lengths[i];
    }
    return raw.values();
  }
};

/// A way to make an exchange.
class HERALD_API contender {
 public:
  struct identity {
    std::string name;
    bool peer = true;       ///< Not herald's.
    std::string arguments;  ///< What selects it on herald's command line, if anything does.
  };

  explicit contender(identity given) : identity_{std::move(given)} {}
  contender(const contender&) = delete;
  contender& operator=(const contender&) = delete;
  virtual ~contender() = default;

  const identity& id() const { return identity_; }

  /// Collective. Calls follow each other with no barrier.
  virtual void exchange(const request& in, response& out) = 0;

  /// Takes the place of `exchange` in a recorded call whose senders were known.
  virtual void exchange_known(const request& in, response& out) { exchange(in, out); }

  /// Why it cannot make such calls. Empty if it can.
  virtual std::string refusal(const outline& /*calls*/) const { return {}; }
  /// Collective, and never timed: that many calls come next.
  virtual void expect(std::size_t /*calls*/) {}
  /// What really runs.
  virtual std::string description() const { return {}; }
  /// The most bytes that travelled with the discovery in the last call, where there is a fixed limit.
  virtual std::optional<std::size_t> inline_bytes() const { return std::nullopt; }
  /// How the last call was made, where that varies.
  virtual std::string last_variant() const { return {}; }
  virtual std::optional<herald::counters> counters() const { return std::nullopt; }

 private:
  identity identity_;
};

using contenders = std::vector<std::shared_ptr<contender>>;
using contender_factory = std::function<std::shared_ptr<contender>(MPI_Comm)>;

/// Your own exchange function. It meets every call and pattern of the plan.
HERALD_API std::shared_ptr<contender> own_exchange(std::string name,
                                                   std::function<void(const request&, response&)> exchange);

enum class form {
  reusing,
  returning,
  one_shot,      ///< Only "auto" has it.
  start_wait,    ///< Non-blocking, and waited for at once.
  two_in_flight  ///< Started twice, polled, and waited for in reverse.
};

HERALD_API std::string to_string(form how);
/// Throws `herald::error`.
HERALD_API form parse_form(std::string_view text);

/// herald with one algorithm, which may be a superset with your callback.
struct herald_setup {
  algorithm choice;
  /// Successive rounds take every pair of a form and a threshold in turn.
  std::vector<form> forms{form::reusing};
  std::vector<std::optional<std::size_t>> inline_bytes{std::nullopt};
  bool staged = false;  ///< Lets the harness delay each stage of the protocol, at a cost in time.
};

/// `superset` as a mesh code uses it: trusted, and told its neighbours. It takes only symmetric patterns.
HERALD_API algorithm trusted_superset();
inline constexpr std::string_view trusted_superset_name = "superset-trusted";

/// Every form and several thresholds, staged.
HERALD_API herald_setup thorough_setup(const algorithm& choice);

/// Collective.
HERALD_API std::shared_ptr<contender> herald_contender(MPI_Comm comm, const herald_setup& setup);

/// Each of `algorithm_names()`, set up for timing. Collective.
HERALD_API contenders herald_contenders(MPI_Comm comm);

/// Makes every call the first one, of a new contender on a new duplicate of `comm`. Making the contender is
/// timed; making and freeing the communicator is not. Collective.
HERALD_API std::shared_ptr<contender> first_calls(MPI_Comm comm, contender_factory make);

}  // namespace herald::harness
