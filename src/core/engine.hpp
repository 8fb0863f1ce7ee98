#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include <redgrid/config.hpp>
#include <redgrid/detail/function.hpp>
#include <redgrid/detail/scope.hpp>

#include "core/event_loop.hpp"
#include "core/logger.hpp"
#include "core/thread.hpp"
#include "core/worker_pool.hpp"

namespace redgrid::detail {

/// A part of a client that is made on first use and lives as long as the engine.
class Service {
 public:
  virtual ~Service() = default;

  /// Shutdown has begun. Called on the thread that shuts down.
  virtual void stop() {}
  /// Whether shutdown need not wait for this service. Called on the I/O thread.
  [[nodiscard]] virtual bool drained() const { return true; }
  /// Shutdown waits no longer. Called on the I/O thread.
  virtual void close() {}
};

/// What all layers of one client share: settings, threads, the log and the services. It lives as
/// long as anything refers to it, which may be long after shutdown.
class Engine : public std::enable_shared_from_this<Engine> {
 public:
  explicit Engine(Config settings);

  /// The service of type `T`, constructed from this engine. Thread-safe and quick.
  template <class T>
  T& service() {
    static const std::size_t slot = next_service_slot();
    Service* found = slots_.at(slot).load(std::memory_order_acquire);
    if (found == nullptr) {
      found = add_service(slot, [](Engine& engine) -> std::unique_ptr<Service> {
        return std::make_unique<T>(engine);
      });
    }
    return static_cast<T&>(*found);
  }

  /// An id that no other call of any client gets: `<client id>:<number>`.
  [[nodiscard]] std::string unique_id();

  /// Runs user code on the callback pool, and logs what it throws.
  void run_callback(Function<void()> task);

  [[nodiscard]] bool forked() const noexcept {
    return forks.load(std::memory_order_relaxed) != generation_;
  }
  /// Why no operation may begin, if there is a reason.
  [[nodiscard]] std::optional<Errc> refusal() const noexcept {
    if (forked()) return Errc::forked;
    if (stopping()) return Errc::shut_down;
    return std::nullopt;
  }
  [[nodiscard]] std::stop_token stop_token() const noexcept { return stop_.get_token(); }
  [[nodiscard]] bool stopping() const noexcept { return stop_.stop_requested(); }

  /// Bounded in time, and safe from any thread but the I/O thread and the watchdog's.
  void shutdown() noexcept;

  const Config config;
  /// A random UUID.
  const std::string id;
  const WorkerPool callbacks;
  /// Tells holders of a loss. It always has a thread to spare, so that no signal waits.
  const WorkerPool signals;
  const Logger log;
  EventLoop loop;
  std::weak_ptr<Session> session;
  /// The multi-step operations that have begun and not ended.
  std::atomic<std::size_t> running_flows{0};

 private:
  static std::size_t next_service_slot();
  Service* add_service(std::size_t slot, std::unique_ptr<Service> (*make)(Engine&));
  std::vector<Service*> services();
  void close_when_drained(Instant deadline, Function<void()> then);

  unsigned generation_ = fork_generation();
  std::stop_source stop_;
  std::atomic<std::uint64_t> last_id_{0};
  std::mutex shutdown_mutex_;

  std::array<std::atomic<Service*>, 64> slots_{};
  std::recursive_mutex services_mutex_;
  std::vector<std::unique_ptr<Service>> services_;
};

/// The message that goes with `Engine::refusal`.
std::string_view explain_refusal(Errc refusal);

}  // namespace redgrid::detail
