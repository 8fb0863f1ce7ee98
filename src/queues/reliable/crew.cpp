#include "queues/reliable/crew.hpp"

#include <optional>
#include <utility>

namespace redgrid::detail::reliable {
namespace {

constexpr auto quick_run = 100us;
constexpr std::size_t small_payload = 4096;
constexpr std::size_t most_ahead = 256;

bool is_extra(const Delivery& delivery) {
  return delivery.delivery_limit > 0 && delivery.deliveries > delivery.delivery_limit;
}

// The crew whose handler this thread is in.
thread_local const Crew* current = nullptr;

}  // namespace

Crew::Crew(Scope queue, const ConsumerOptions& options, Function<void(Delivery&)> handle,
           ErrorHandler on_error)
    : queue_(std::move(queue)),
      options_(options),
      threads_("redgrid-work", options.concurrency),
      errors_(queue_, {}, std::move(on_error)),
      handle_(std::make_shared<Function<void(Delivery&)>>(std::move(handle))),
      intake_(options.concurrency, options.prefetch.value_or(0),
              options.prefetch.value_or(most_ahead)) {}

Demand Crew::demand(Flow& flow) {
  if (!options_.prefetch) give_back_stalled(flow);
  const std::scoped_lock lock(mutex_);
  const std::size_t room = dismissed_ ? 0 : intake_.room();
  starved_ = room == 0 || extras_ > 0 ? &flow : nullptr;
  if (intake_.capacity() == 1) return {room, Hands::single};
  if (extras_ > 0) return {room, Hands::wary};
  return {room, intake_.waiting() < intake_.idle() ? Hands::idle : Hands::full};
}

// Between receives, so that the queue's order is kept.
void Crew::give_back_stalled(Flow& flow) {
  std::unique_lock lock(mutex_);
  const Instant due = intake_.surplus_due();
  if (due == never) return;
  const Instant now = Clock::now();
  if (due <= now) {
    release(lock, intake_.shed_surplus());
  } else if (next_look_ <= now) {
    next_look_ = due;
    flow.engine().loop.set_alarm(due, [asker = Ref<Flow>(&flow)] { asker->wake(); });
  }
}

void Crew::leave() {
  const std::scoped_lock lock(mutex_);
  starved_ = nullptr;
}

void Crew::assign(std::vector<Delivery> deliveries) {
  const Instant now = Clock::now();
  std::unique_lock lock(mutex_);
  for (Delivery& delivery : deliveries) {
    extras_ += is_extra(delivery) ? 1U : 0U;
    intake_.add(std::move(delivery), now);
  }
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
  if (dismissed_ || intake_.waiting() == 0 || engine.stopping()) return;
  Delivery delivery = intake_.begin();
  auto handle = handle_;
  ++engine.running_flows;  // so that a shutdown waits for the handler and its verdict
  lock.unlock();

  const bool extra = is_extra(delivery);
  // One that has failed before may bring the process down, and many large ones stall the server.
  const bool ordinary = delivery.deliveries == 1 && delivery.payload.size() <= small_payload;
  const Instant began = Clock::now();
  current = this;
  const std::optional<Error> failure = run(*handle, std::move(delivery));
  const bool quick = ordinary && Clock::now() - began < quick_run;
  handle.reset();
  current = nullptr;

  lock.lock();
  --engine.running_flows;
  intake_.end(quick ? Ahead::one_more : Ahead::half);
  extras_ -= extra ? 1U : 0U;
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
  release(lock, intake_.shed_all());
}

// Ends the lock.
void Crew::release(std::unique_lock<std::mutex>& lock, std::vector<Delivery> unbegun) {
  for (const Delivery& delivery : unbegun) extras_ -= is_extra(delivery) ? 1U : 0U;
  lock.unlock();
  // Last first, because each goes back to the head.
  while (!unbegun.empty()) unbegun.pop_back();
}

void Crew::await_handlers() {
  std::unique_lock lock(mutex_);
  const std::size_t own = current == this ? 1 : 0;
  handler_ended_.wait(lock, [&] { return intake_.running() == own; });
  const auto handle = std::move(handle_);
  lock.unlock();
  errors_.close();
  threads_.close(Clock::now());
}

}  // namespace redgrid::detail::reliable
