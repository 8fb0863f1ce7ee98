#pragma once

#include <chrono>

namespace redgrid {

/// Any `std::chrono::duration`, made safe to add to a clock. It is rounded up to whole
/// nanoseconds; a negative one counts as zero and one over 100 years as `forever()`.
class Duration {
 public:
  constexpr Duration() = default;

  template <class Rep, class Period>
  constexpr Duration(std::chrono::duration<Rep, Period> length) {
    const std::chrono::duration<double> seconds = length;
    if (seconds >= longest) {
      length_ = longest;
    } else if (seconds.count() > 0) {
      length_ = std::chrono::ceil<std::chrono::nanoseconds>(length);
    }
  }

  /// A wait without a limit.
  static constexpr Duration forever() { return longest; }

  /// The time left until `time`.
  template <class Clock, class Unit>
  static Duration until(std::chrono::time_point<Clock, Unit> time) {
    // Floating point, because time_point::max() of a coarse unit overflows a finer one.
    using Exact = std::chrono::duration<long double, std::nano>;
    return Exact(time.time_since_epoch()) - Exact(Clock::now().time_since_epoch());
  }

  /// The length.
  [[nodiscard]] constexpr std::chrono::nanoseconds nanoseconds() const { return length_; }
  /// Rounded up, so that a short time never becomes none.
  [[nodiscard]] constexpr std::chrono::milliseconds milliseconds() const {
    return std::chrono::ceil<std::chrono::milliseconds>(length_);
  }

  friend constexpr bool operator==(Duration, Duration) = default;
  friend constexpr auto operator<=>(Duration, Duration) = default;

 private:
  static constexpr std::chrono::nanoseconds longest = std::chrono::years(100);
  std::chrono::nanoseconds length_{};
};

namespace detail {

/// A duration with a meaning, which a bare duration (always a wait) cannot be mistaken for.
template <class Meaning>
struct NamedDuration {
  constexpr explicit NamedDuration(Duration value) : length(value.milliseconds()) {}
  std::chrono::milliseconds length;
};

}  // namespace detail

/// How long a hold lasts. A fixed lease is not renewed.
using Lease = detail::NamedDuration<struct LeaseMeaning>;
/// How long something lives before it expires.
using Ttl = detail::NamedDuration<struct TtlMeaning>;
/// How long something lives without being read.
using MaxIdle = detail::NamedDuration<struct MaxIdleMeaning>;
/// How long something waits before it falls due.
using Delay = detail::NamedDuration<struct DelayMeaning>;

}  // namespace redgrid
