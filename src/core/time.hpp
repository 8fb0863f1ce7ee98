#pragma once

#include <chrono>

#include <redgrid/config.hpp>
#include <redgrid/duration.hpp>

namespace redgrid::detail {

using namespace std::chrono_literals;

using Clock = std::chrono::steady_clock;
using Instant = Clock::time_point;
using Nanoseconds = std::chrono::nanoseconds;
using Milliseconds = std::chrono::milliseconds;

/// Later than any deadline, yet safe to add a `Duration` to.
inline constexpr Instant never{std::chrono::years(150)};

inline Instant deadline_after(Duration wait) {
  return wait == Duration::forever() ? never : Clock::now() + wait.nanoseconds();
}

/// A time at least `wait` from now, and for a long wait a few milliseconds more: quicker to find.
Instant rough_deadline_after(Nanoseconds wait) noexcept;

/// The time since the machine started. Unlike `Clock`, it runs on while the machine is suspended.
Nanoseconds uptime() noexcept;
/// How far `uptime` is ahead of `Clock`, or a moment less.
Nanoseconds time_suspended() noexcept;

/// The pause after `failures` failures in a row, counted from one.
Nanoseconds pause_after(const Backoff& backoff, unsigned failures);

}  // namespace redgrid::detail
