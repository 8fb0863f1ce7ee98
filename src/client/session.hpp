#pragma once

#include <memory>

#include "core/engine.hpp"

namespace redgrid::detail {

class Session {
 public:
  /// Starts the engine's I/O thread.
  explicit Session(Config config);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  [[nodiscard]] Engine& engine() const noexcept { return *engine_; }

 private:
  std::shared_ptr<Engine> engine_;
};

}  // namespace redgrid::detail
