#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <utility>

#include <redgrid/subscription.hpp>

#include "core/operation.hpp"

namespace redgrid::detail {

/// A subscription's user code. Once the gate is closed none of it runs or exists any longer,
/// except a callback that closes its own gate, which goes when it returns.
template <class Callback>
class CallbackGate {
 public:
  CallbackGate(Scope scope, Callback callback, ErrorHandler on_error)
      : scope_(std::move(scope)), code_(std::in_place, std::move(callback), std::move(on_error)) {}

  /// Runs the callback, and reports what it throws. False if it threw or the gate is closed.
  template <class... Args>
  bool call(Args&... args) noexcept {
    return enter([&] {
      try {
        code_->first(args...);
        return true;
      } catch (...) {
        const Error thrown = current_error();
        const bool unreadable = thrown.errc() == Errc::decode_failed;
        report(scope_.error(unreadable ? thrown.errc() : Errc::callback_failed, thrown.what()));
        return false;
      }
    });
  }

  /// Passes an error to the user's handler, or else to the log.
  void report(const Error& error) noexcept {
    enter([&] {
      const Logger& log = engine_of(scope_).log;
      try {
        code_->second ? code_->second(error) : log(LogLevel::warning, error.what());
      } catch (...) {
        log(LogLevel::error, current_error().what());
      }
      return true;
    });
  }

  /// Waits for a callback that is running on another thread.
  void close() noexcept {
    closed_ = true;
    const std::scoped_lock lock(mutex_);
    if (depth_ == 0) code_.reset();
  }

  /// Whether the calling thread is inside a callback. Waits for one on another thread.
  [[nodiscard]] bool inside() {
    const std::scoped_lock lock(mutex_);
    return depth_ > 0;
  }

 private:
  bool enter(auto action) {
    const std::scoped_lock lock(mutex_);
    if (closed_) return false;
    ++depth_;
    const bool result = action();
    if (--depth_ == 0 && closed_) code_.reset();
    return result;
  }

  Scope scope_;
  std::recursive_mutex mutex_;
  std::optional<std::pair<Callback, ErrorHandler>> code_;
  std::atomic<bool> closed_{false};
  unsigned depth_ = 0;
};

}  // namespace redgrid::detail
