#pragma once

#include <cstddef>
#include <memory>

#include <redgrid/detail/function.hpp>

#include "core/time.hpp"

namespace redgrid::detail {

/// Threads for user code, which may block. One starts only when a task waits and all others are
/// busy, and it ends after a while without work.
class WorkerPool {
 public:
  WorkerPool(const char* name, std::size_t max_threads);

  /// Runs `task`, which must not throw. Works even after `close`.
  void post(Function<void()> task) const;

  /// Waits until the tasks, other than the calling one, are done or until `deadline`.
  void close(Instant deadline) const;

 private:
  class State;
  std::shared_ptr<State> state_;
};

}  // namespace redgrid::detail
