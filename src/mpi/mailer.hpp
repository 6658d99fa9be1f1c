#pragma once

#include "base/bytes.hpp"
#include "base/parcel.hpp"
#include "base/verdict.hpp"
#include "mpi/requests.hpp"

#include <span>
#include <vector>

namespace herald::detail {

/// Sends frames: bytes of any length, to a receiver that does not know the length, with the verdict as a
/// trailer. Frames are cut into pieces, and a short piece ends one, so the receiver needs no probe.
class mailer {
 public:
  struct addressed {
    int peer;
    std::size_t buffer;
  };

  /// The frame for a peer. Asking for it is enough to have it sent, empty or not.
  byte_buffer& frame(int peer);

  /// The frames asked for since the last `clear` or `sent`, by ascending peer.
  std::span<const addressed> frames() const { return frames_; }
  const byte_buffer& contents(const addressed& frame) const { return buffers_[frame.buffer]; }
  void clear() { frames_.clear(); }

  void send(const group& ranks, purpose use, const verdict& own,
            requests::mode how = requests::mode::standard);

  /// Whether the frames have left. `may_wait` as for `finished`.
  bool sent(const channel& link, bool may_wait = true) {
    if (!sends_.test(link, may_wait)) return false;
    clear();
    return true;
  }

  /// Appends one frame from each source to `held`, merges their verdicts, and waits until `sent`.
  task collect(const group& ranks, std::span<const int> sources, purpose use, verdict& agreed);

  /// The same for `count` frames from any members.
  task collect_any(const group& ranks, std::size_t count, verdict& agreed);

  /// Take one frame, without regard to this rank's own sends.
  task receive(const group& ranks, int source, verdict& agreed);
  task receive_any(const group& ranks, verdict& agreed);

  task flush(channel& link) {
    return until(link, [this, &link] { return sent(link); });
  }

  /// Whether an unannounced frame is waiting.
  static bool probe(const group& ranks);

  /// Sends all frames, and collects one from each source.
  task trade(const group& ranks, std::span<const int> sources, verdict& agreed) {
    send(ranks, purpose::frame, agreed);
    return collect(ranks, sources, purpose::frame, agreed);
  }

  /// The channel's rank of whoever sent the latest frame.
  int last_source() const { return last_source_; }

  byte_buffer held;         ///< The records that are here.
  std::span<parcel> loose;  ///< More of them, still where their sender or the last stage left them.

 private:
  template <class Sources>
  task take(const group& ranks, std::size_t count, Sources source_of, purpose use, verdict& agreed,
            bool then_flush);
  void expect(const group& ranks, int source, purpose use);
  bool arrived(const group& ranks, purpose use, verdict& agreed);

  std::vector<addressed> frames_;
  std::vector<byte_buffer> buffers_;
  requests sends_;
  MPI_Request receive_ = MPI_REQUEST_NULL;
  int last_source_ = 0;
};

}  // namespace herald::detail
