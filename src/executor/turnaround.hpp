#pragma once

#include <algorithm>
#include <cstddef>

#include "core/time.hpp"

namespace redgrid::detail {

/// Guesses how many callers have had their reply and are at work on their next call.
class Turnaround {
 public:
  void answered(std::size_t calls, Instant now) noexcept {
    // Some never come back.
    if (now >= next_fading_) {
      at_work_ /= 2;
      next_fading_ = now + 5ms;
    }
    at_work_ += calls;
  }

  void returned(std::size_t calls) noexcept { at_work_ -= std::min(at_work_, calls); }

  /// Whether so few are that the processor is about to fall idle.
  [[nodiscard]] bool few_at_work() const noexcept { return at_work_ < 16; }

 private:
  std::size_t at_work_ = 0;
  Instant next_fading_{};
};

}  // namespace redgrid::detail
