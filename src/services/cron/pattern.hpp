#pragma once

#include <array>
#include <bitset>
#include <optional>
#include <string_view>

#include <cctz/civil_time.h>

namespace redgrid::detail::cron {

inline constexpr int first_year = 1970;
inline constexpr int last_year = 2199;

/// The values that a field allows. Years count from `first_year`, and weekdays from Sunday as 0.
using Values = std::bitset<last_year - first_year + 1>;

/// What the day-of-month field allows.
struct MonthDays {
  Values days;
  /// `L-n`
  Values before_last;
  /// `nW`
  Values workday_near;
  /// `L-nW`
  Values workday_near_before_last;
};

/// What the day-of-week field allows.
struct Weekdays {
  Values every;
  /// `dL`
  Values last;
  /// `d#1` to `d#5`
  std::array<Values, 5> nth;
};

/// The readings of a wall clock that an expression matches.
struct Pattern {
  Values seconds;
  Values minutes;
  Values hours;
  MonthDays month_days;
  Values months;
  Weekdays weekdays;
  Values years;
  /// Whether a day need match only one of the two day fields.
  bool either_day = false;

  /// The first match that is not before `from`.
  [[nodiscard]] std::optional<cctz::civil_second> first_from(cctz::civil_second from) const;
};

/// Throws `Errc::invalid_argument`, naming the field and the cause.
Pattern parse(std::string_view expression);

}  // namespace redgrid::detail::cron
