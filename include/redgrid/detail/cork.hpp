#pragma once

#include <redgrid/detail/function.hpp>

namespace redgrid::detail {

/// While one lives, the calls that its thread makes do not each wake the I/O thread, and so go out
/// together. If the thread blocks instead, they go out by themselves after a moment.
class Cork {
 public:
  Cork() noexcept;
  Cork(const Cork&) = delete;
  Cork& operator=(const Cork&) = delete;
  ~Cork();

  /// Whether the calling thread has one.
  static bool active() noexcept;
  /// Runs `wake` at the next `release`.
  static void hold(Function<void()> wake);
  /// Lets go what has gathered so far.
  static void release();
};

}  // namespace redgrid::detail
