#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <variant>
#include <vector>

#include <redgrid/queues/reliable_queue_core.hpp>

#include "coordination/callback_gate.hpp"
#include "coordination/flow.hpp"
#include "core/worker_pool.hpp"

namespace redgrid::detail::reliable {

/// The threads of one consumer, and the messages that wait for them.
class Crew : public std::enable_shared_from_this<Crew> {
 public:
  Crew(Scope queue, const ConsumerOptions& options, Function<void(Delivery&)> handle,
       ErrorHandler on_error);

  /// How many more messages it can take. If none, `flow` is woken once there is room, unless it
  /// calls `leave` first.
  [[nodiscard]] std::size_t room(Flow& flow);
  void leave();

  void assign(std::vector<Delivery> deliveries);
  /// Passes an error to the user's handler. Not for the I/O thread.
  void report(const Error& error) noexcept { errors_.report(error); }

  /// Releases the messages that have not begun, and takes no more.
  void dismiss();
  /// After `dismiss`: waits for the handlers on other threads, and lets go of the user's code.
  void await_handlers();

 private:
  void work();
  std::optional<Error> run(Function<void(Delivery&)>& handle, Delivery delivery);

  const Scope queue_;
  const ConsumerOptions options_;
  const WorkerPool threads_;
  CallbackGate<std::monostate> errors_;

  std::mutex mutex_;  // guards this group
  std::condition_variable handler_ended_;
  std::shared_ptr<Function<void(Delivery&)>> handle_;
  std::deque<Delivery> waiting_;
  std::size_t running_ = 0;
  bool dismissed_ = false;
  Flow* starved_ = nullptr;
};

}  // namespace redgrid::detail::reliable
