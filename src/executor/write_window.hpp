#pragma once

#include <algorithm>
#include <cstddef>
#include <deque>

#include "core/time.hpp"

namespace redgrid::detail {

/// Counts a connection's unanswered writes. A write costs as much as twenty calls, so to a near
/// server one is under way at a time and the next gathers calls meanwhile. A far server gets more
/// at once, so that gathering never takes long.
class WriteWindow {
 public:
  /// Notes a write that ends at `stream_end`.
  void sent(std::size_t stream_end, Instant now) { writes_.push_back({stream_end, now}); }

  /// Notes the reply to the request that ends at `stream_end`; true if that completes a write.
  bool answered(std::size_t stream_end, Instant now) {
    if (writes_.empty() || writes_.front().stream_end != stream_end) return false;
    fastest_ = std::min(fastest_, now - writes_.front().time);
    writes_.pop_front();
    return true;
  }

  /// Whether a round trip is mostly the server's work, not distance.
  [[nodiscard]] bool near() const noexcept { return fastest_ < 3 * spacing; }

  /// Whether the server can answer in about the time that sleeping and being woken takes.
  [[nodiscard]] bool local() const noexcept { return fastest_ < spacing; }

  [[nodiscard]] bool full() const noexcept {
    return writes_.size() > static_cast<std::size_t>(std::max(fastest_, 0ns) / spacing);
  }

 private:
  static constexpr Nanoseconds spacing = 100us;

  struct Write {
    std::size_t stream_end;
    Instant time;
  };
  std::deque<Write> writes_;
  Nanoseconds fastest_ = Nanoseconds::max();
};

}  // namespace redgrid::detail
