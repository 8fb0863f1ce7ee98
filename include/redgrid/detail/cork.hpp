#pragma once

#include <memory>

#include <redgrid/detail/function.hpp>

namespace redgrid::detail {

struct Target;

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

  /// Takes over an ended call's reference to its object, if the thread has a cork.
  static void keep(std::shared_ptr<const Target>& target) noexcept;
  /// Copies `target`. If that is the kept one, as it mostly is, no count has to change.
  static std::shared_ptr<const Target> share(const std::shared_ptr<const Target>& target) noexcept;

 private:
  Cork* outer_;
  std::shared_ptr<const Target> kept_;
};

}  // namespace redgrid::detail
