#pragma once

#include <cstdint>

namespace redgrid::detail {

/// A thread that waits for an operation. The I/O thread wakes all whose replies came together with
/// one system call: woken one by one, each would preempt it and send its next call alone.
class Sleeper {
 public:
  Sleeper() = default;
  /// The calling thread.
  static Sleeper current() noexcept;

  /// Blocks until `ready()`, which is looked at again after each `wake`.
  void sleep_until(auto ready) const {
    for (std::uint32_t seen = rings(); !ready(); seen = rings()) sleep(seen);
  }

  /// Wakes the thread: at once, or on the I/O thread after its current round of replies.
  void wake() const noexcept;

 private:
  explicit Sleeper(std::uint16_t seat) : seat_(seat) {}
  [[nodiscard]] std::uint32_t rings() const noexcept;
  void sleep(std::uint32_t seen) const noexcept;

  std::uint16_t seat_ = 0;
};

}  // namespace redgrid::detail
