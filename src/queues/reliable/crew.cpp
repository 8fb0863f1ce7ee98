#include "queues/reliable/crew.hpp"

#include <optional>
#include <utility>

namespace redgrid::detail::reliable {
namespace {

// The crew whose handler this thread is in.
thread_local const Crew* current = nullptr;

}  // namespace

Crew::Crew(Scope queue, const ConsumerOptions& options, Function<void(Delivery&)> handle,
           ErrorHandler on_error)
    : queue_(std::move(queue)),
      options_(options),
      threads_("redgrid-work", options.concurrency),
      errors_(queue_, {}, std::move(on_error)),
      handle_(std::make_shared<Function<void(Delivery&)>>(std::move(handle))) {}

std::size_t Crew::room(Flow& flow) {
  const std::scoped_lock lock(mutex_);
  const std::size_t free = options_.concurrency + options_.prefetch - running_ - waiting_.size();
  starved_ = free == 0 ? &flow : nullptr;
  return dismissed_ ? 0 : free;
}

void Crew::leave() {
  const std::scoped_lock lock(mutex_);
  starved_ = nullptr;
}

void Crew::assign(std::vector<Delivery> deliveries) {
  std::unique_lock lock(mutex_);
  for (Delivery& delivery : deliveries) waiting_.push_back(std::move(delivery));
  const bool too_late = dismissed_;
  lock.unlock();
  if (too_late) {
    dismiss();
    return;
  }
  for (std::size_t i = 0; i < deliveries.size(); ++i) {
    threads_.post([self = shared_from_this()] { self->work(); });
  }
}

void Crew::work() {
  Engine& engine = engine_of(queue_);
  std::unique_lock lock(mutex_);
  if (dismissed_ || engine.stopping()) return;
  Delivery delivery = std::move(waiting_.front());
  waiting_.pop_front();
  auto handle = handle_;
  ++running_;
  ++engine.running_flows;  // so that a shutdown waits for the handler and its verdict
  lock.unlock();

  current = this;
  const std::optional<Error> failure = run(*handle, std::move(delivery));
  handle.reset();
  current = nullptr;

  lock.lock();
  --engine.running_flows;
  --running_;
  if (starved_ != nullptr) std::exchange(starved_, nullptr)->wake();
  if (dismissed_) handler_ended_.notify_all();
  lock.unlock();
  // Only now, because an error handler that unsubscribes waits for all who count as running.
  if (failure) report(*failure);
}

std::optional<Error> Crew::run(Function<void(Delivery&)>& handle, Delivery delivery) {
  if (!delivery.held())
    return std::nullopt;  // lost while it waited, so another consumer may have it
  const unsigned deliveries = delivery.deliveries;
  delivery.hand_over();
  try {
    handle(delivery);
    delivery.finish(Verdict::acknowledge);
    return std::nullopt;
  } catch (...) {
    delivery.finish(Verdict::reject, Delay(pause_after(options_.retry_delay, deliveries)));
    const Error thrown = current_error();
    const bool unreadable = thrown.errc() == Errc::decode_failed;
    return queue_.error(unreadable ? thrown.errc() : Errc::callback_failed, thrown.what());
  }
}

void Crew::dismiss() {
  std::unique_lock lock(mutex_);
  dismissed_ = true;
  std::deque<Delivery> unbegun = std::exchange(waiting_, {});
  lock.unlock();
  // Last first, because each goes back to the head.
  while (!unbegun.empty()) unbegun.pop_back();
}

void Crew::await_handlers() {
  std::unique_lock lock(mutex_);
  const std::size_t own = current == this ? 1 : 0;
  handler_ended_.wait(lock, [&] { return running_ == own; });
  const auto handle = std::move(handle_);
  lock.unlock();
  errors_.close();
  threads_.close(Clock::now());
}

}  // namespace redgrid::detail::reliable
