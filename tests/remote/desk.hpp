#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <stop_token>
#include <string>
#include <utility>

#include <redgrid/services/remote_service.hpp>

#include "support/collector.hpp"

namespace redgrid::test {

/// A service that tests can watch and hold up.
class Desk {
 public:
  std::string echo(std::string text) { return text; }
  [[nodiscard]] std::int64_t add(int small, std::int64_t large) const noexcept {
    return small + large;
  }
  Bytes twice(const Bytes& bytes) {
    Bytes both = bytes;
    both.insert(both.end(), bytes.begin(), bytes.end());
    return both;
  }
  std::optional<double> half(std::optional<float> number) {
    return number ? std::optional(static_cast<double>(*number) / 2) : std::nullopt;
  }
  void note(const std::string& text) { notes.add(text); }
  void fail(const std::string& why) { throw std::runtime_error(why); }

  /// Waits for `open`; false if it is stopped first.
  bool hold(std::stop_token stop) {
    std::unique_lock lock(mutex_);
    ++holding;
    const bool opened = opened_.wait(lock, std::move(stop), [this] { return open_; });
    --holding;
    return opened;
  }
  void open() {
    const std::scoped_lock lock(mutex_);
    open_ = true;
    opened_.notify_all();
  }

  Collector<std::string> notes;
  std::atomic<int> holding{0};

 private:
  std::mutex mutex_;
  std::condition_variable_any opened_;
  bool open_ = false;
};

/// Limits that a passing test never reaches.
inline constexpr RemoteOptions patient{std::chrono::seconds(20), std::chrono::seconds(20)};

}  // namespace redgrid::test

REDGRID_REMOTE_INTERFACE(redgrid::test::Desk, "Desk", echo, add, twice, half, note, fail, hold);
