#include "core/engine.hpp"

#include <algorithm>
#include <future>
#include <limits>
#include <random>
#include <utility>

#include <fmt/format.h>

#include <redgrid/detail/pending.hpp>

namespace redgrid::detail {
namespace {

std::string random_uuid() {
  std::random_device random;
  const auto half = [&random] { return random() & 0xffffU; };
  return fmt::format("{:08x}-{:04x}-4{:03x}-{:04x}-{:04x}{:08x}", random(), half(), half() >> 4U,
                     0x8000U | (half() >> 2U), half(), random());
}

}  // namespace

Engine::Engine(Config settings)
    : config(std::move(settings)),
      id(random_uuid()),
      callbacks("redgrid-call", config.max_callback_threads),
      signals("redgrid-signal", std::numeric_limits<std::size_t>::max()),
      log(config, callbacks) {}

std::string Engine::unique_id() {
  const fmt::format_int number(last_id_.fetch_add(1, std::memory_order_relaxed) + 1);
  std::string unique;
  unique.reserve(id.size() + 1 + number.size());
  unique.append(id).append(1, ':').append(number.data(), number.size());
  return unique;
}

void Engine::run_callback(Function<void()> task) {
  const auto self = shared_from_this();  // the task may drop every other reference
  // A fork leaves the pool counting on threads that are gone.
  const WorkerPool pool = forked() ? WorkerPool("redgrid-call", 1) : callbacks;
  pool.post([logger = log, task = std::move(task)]() mutable {
    try {
      task();
    } catch (...) {
      logger(LogLevel::error, current_error().what());
    }
  });
}

std::string_view explain_refusal(Errc refusal) {
  return refusal == Errc::forked
             ? "the client belongs to the parent process; create a new one after fork()"
             : "the client has been shut down";
}

std::size_t Engine::next_service_slot() {
  static std::atomic<std::size_t> next{0};
  return next++;
}

Service* Engine::add_service(std::size_t slot, std::unique_ptr<Service> (*make)(Engine&)) {
  const std::scoped_lock lock(services_mutex_);
  if (slots_.at(slot) == nullptr) {
    auto made = make(*this);
    slots_.at(slot) = services_.emplace_back(std::move(made)).get();
  }
  return slots_.at(slot);
}

// Newest first, so that a service goes before those that it uses.
std::vector<Service*> Engine::services() {
  const std::scoped_lock lock(services_mutex_);
  std::vector<Service*> all;
  for (const auto& service : services_) all.insert(all.begin(), service.get());
  return all;
}

void Engine::shutdown() noexcept {
  if (forked()) return;
  const Instant deadline = deadline_after(config.shutdown_timeout);
  // Closing and the last callbacks get a moment even if draining has used up the time.
  const auto with_grace = [deadline] { return std::max(deadline, Clock::now() + 100ms); };
  {
    const std::scoped_lock lock(shutdown_mutex_);
    if (!stop_.request_stop()) return;
    for (Service* service : services()) service->stop();

    std::promise<void> closed;
    const auto done = closed.get_future();
    loop.post([this, deadline, closed = std::move(closed)]() mutable {
      close_when_drained(deadline, [closed = std::move(closed)]() mutable { closed.set_value(); });
    });
    done.wait();
    loop.stop(with_grace());
  }
  const Instant end = with_grace();
  signals.close(end);
  callbacks.close(end);
}

void Engine::close_when_drained(Instant deadline, Function<void()> then) {
  const std::vector<Service*> all = services();
  const bool drained = running_flows == 0 && std::ranges::all_of(all, &Service::drained);
  if (!drained && Clock::now() < deadline) {
    loop.set_alarm(Clock::now() + 1ms, [this, deadline, then = std::move(then)]() mutable {
      close_when_drained(deadline, std::move(then));
    });
    return;
  }
  for (Service* service : all) service->close();
  then();
}

}  // namespace redgrid::detail
