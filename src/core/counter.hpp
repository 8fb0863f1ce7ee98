#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>

#include <redgrid/histogram.hpp>

namespace redgrid::detail {

/// Who adds to a counter. Writers that take turns spare it the atomic addition.
enum class Writers { in_turn, concurrent };

/// A sum that any thread may read at any time.
template <Writers writers, class T = std::uint64_t>
class Counter {
 public:
  void add(T amount = 1) noexcept {
    if constexpr (writers == Writers::in_turn) {
      value_.store(value() + amount, std::memory_order_relaxed);
    } else {
      value_.fetch_add(amount, std::memory_order_relaxed);
    }
  }
  [[nodiscard]] T value() const noexcept { return value_.load(std::memory_order_relaxed); }

 private:
  std::atomic<T> value_{};
};

/// The counters behind a `Histogram`.
template <Writers writers>
class Timings {
 public:
  void add(std::chrono::nanoseconds time, std::uint64_t count = 1) noexcept {
    const auto& bounds = Histogram::bounds;
    const auto* bound = std::ranges::find_if(bounds, [time](auto limit) { return time <= limit; });
    buckets_[static_cast<std::size_t>(bound - bounds.begin())].add(count);
    nanoseconds_.add(static_cast<double>(time.count()) * static_cast<double>(count));
  }

  void add_to(Histogram& total) const noexcept {
    for (std::size_t i = 0; i < buckets_.size(); ++i) total.buckets[i] += buckets_[i].value();
    total.sum += std::chrono::duration<double, std::nano>(nanoseconds_.value());
  }

 private:
  std::array<Counter<writers>, Histogram::bounds.size() + 1> buckets_;
  // With thousands of calls in flight, 64 bits of nanoseconds would wrap within weeks.
  Counter<writers, double> nanoseconds_;
};

}  // namespace redgrid::detail
