#pragma once

#include <atomic>

#include "core/engine.hpp"

namespace redgrid::detail {

/// Before Redis 7, a server hangs up on a command of over a million arguments.
class ArgumentLimit final : public Service {
 public:
  explicit ArgumentLimit(Engine& /*engine*/) {}

  /// Notes a server that has been greeted.
  void note(int major_version) noexcept { (major_version >= 7 ? met_new_ : met_old_) = true; }
  /// Whether the servers are known to have no such limit.
  [[nodiscard]] bool lifted() const noexcept { return met_new_ && !met_old_; }

 private:
  std::atomic<bool> met_new_{false};
  std::atomic<bool> met_old_{false};
};

}  // namespace redgrid::detail
