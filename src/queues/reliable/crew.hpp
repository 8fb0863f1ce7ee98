#pragma once

#include <condition_variable>
#include <cstddef>
#include <memory>
#include <mutex>
#include <optional>
#include <variant>
#include <vector>

#include <redgrid/queues/reliable_queue_core.hpp>

#include "coordination/callback_gate.hpp"
#include "coordination/flow.hpp"
#include "coordination/intake.hpp"
#include "core/worker_pool.hpp"
#include "queues/reliable/receive.hpp"

namespace redgrid::detail::reliable {

/// The threads of one consumer, and the messages that wait for them.
///
/// Unless the user has chosen a prefetch, the crew receives ahead while its handler is quick, and
/// gives back what then has to wait.
class Crew : public std::enable_shared_from_this<Crew> {
 public:
  Crew(Scope queue, const ConsumerOptions& options, Function<void(Delivery&)> handle,
       ErrorHandler on_error);

  /// Gives back what has waited too long, and says what the crew wants now. `flow` is woken when it
  /// should ask again, unless it calls `leave` first.
  [[nodiscard]] Demand demand(Flow& flow);
  void leave();

  void assign(std::vector<Delivery> deliveries);
  /// Passes an error to the user's handler. Not for the I/O thread.
  void report(const Error& error) noexcept { errors_.report(error); }

  /// Releases the messages that have not begun, and takes no more.
  void dismiss();
  /// After `dismiss`: waits for the handlers on other threads, and lets go of the user's code.
  void await_handlers();

 private:
  void give_back_stalled(Flow& flow);
  void release(std::unique_lock<std::mutex>& lock, std::vector<Delivery> unbegun);
  void work();
  std::optional<Error> run(Function<void(Delivery&)>& handle, Delivery delivery);

  const Scope queue_;
  const ConsumerOptions options_;
  const WorkerPool threads_;
  CallbackGate<std::monostate> errors_;

  std::mutex mutex_;  // guards this group
  std::condition_variable handler_ended_;
  std::shared_ptr<Function<void(Delivery&)>> handle_;
  Intake<Delivery> intake_;
  /// How many of its messages are extra deliveries.
  std::size_t extras_ = 0;
  Instant next_look_{};
  bool dismissed_ = false;
  Flow* starved_ = nullptr;
};

}  // namespace redgrid::detail::reliable
