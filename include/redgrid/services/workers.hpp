#pragma once

#include <memory>
#include <utility>

#include <redgrid/detail/pending.hpp>
#include <redgrid/queues/reliable_queue_options.hpp>
#include <redgrid/services/executor_options.hpp>
#include <redgrid/services/task_registry.hpp>
#include <redgrid/subscription.hpp>

namespace redgrid {
namespace detail::tasks {

class StopSignals;

/// Workers that are about to start.
struct Crew {
  Pending<std::unique_ptr<Feed>> consumer;
  std::shared_ptr<StopSignals> signals;
};

Crew hire(const Scope& scope, const ExecutorOptions& settings, TaskRegistry registry,
          const ConsumerOptions& options, ErrorHandler on_error);

}  // namespace detail::tasks

/// Keeps an executor's workers running in this process, and their client. Destroying it is a
/// `shutdown()`.
class [[nodiscard]] Workers {
 public:
  /// No workers, as after a shutdown.
  Workers() = default;
  Workers(Subscription consumer, std::shared_ptr<detail::tasks::StopSignals> signals)
      : signals_(std::move(signals)), consumer_(std::move(consumer)) {}

  /// Takes no more tasks, gives back those that have not begun, and waits for those that have.
  /// After `grace` their stop tokens fire, and the tasks so stopped go back too.
  void shutdown(Duration grace = Duration::forever());

  /// Whether they have not been shut down.
  explicit operator bool() const noexcept { return static_cast<bool>(consumer_); }

 private:
  std::shared_ptr<detail::tasks::StopSignals> signals_;
  Subscription consumer_;
};

}  // namespace redgrid
