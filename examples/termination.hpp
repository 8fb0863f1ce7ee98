#pragma once

#include <chrono>
#include <csignal>
#include <ctime>

namespace example {

/// Turns Ctrl-C and SIGTERM into something to wait for, so that destructors run. Make it before
/// the client, whose callback threads inherit the signal mask.
class Termination {
 public:
  Termination() {
    ::sigemptyset(&signals_);
    ::sigaddset(&signals_, SIGINT);
    ::sigaddset(&signals_, SIGTERM);
    ::pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
  }

  /// Whether one of them came within `time`.
  [[nodiscard]] bool wait_for(std::chrono::nanoseconds time) const {
    const auto seconds = std::chrono::floor<std::chrono::seconds>(time);
    const timespec limit{seconds.count(), (time - seconds).count()};
    return ::sigtimedwait(&signals_, nullptr, &limit) > 0;
  }

  /// Returns when one of them has come.
  void wait() const {
    int signal = 0;
    ::sigwait(&signals_, &signal);
  }

 private:
  sigset_t signals_{};
};

}  // namespace example
