#include "services/cron/pattern.hpp"

#include <algorithm>
#include <cstddef>

namespace redgrid::detail::cron {
namespace {

constexpr int sunday = 0;
constexpr int saturday = 6;

bool has(const Values& values, cctz::diff_t value) {
  return values.test(static_cast<std::size_t>(value));
}

int weekday_of(cctz::civil_day day) {
  constexpr cctz::civil_day a_sunday(1969, 12, 28);
  return static_cast<int>((day - a_sunday) % 7);
}

int length_of_month(cctz::civil_day day) {
  return (cctz::civil_day(cctz::civil_month(day) + 1) - 1).day();
}

/// The Monday to Friday that is nearest to `day` without leaving its month.
cctz::civil_day nearest_workday(cctz::civil_day day) {
  switch (weekday_of(day)) {
    case saturday:
      return day.day() == 1 ? day + 2 : day - 1;
    case sunday:
      return day.day() == length_of_month(day) ? day - 2 : day + 1;
    default:
      return day;
  }
}

bool allows(const MonthDays& field, cctz::civil_day day) {
  const int length = length_of_month(day);
  if (has(field.days, day.day()) || has(field.before_last, length - day.day())) return true;
  for (int near = std::max(1, day.day() - 2); near <= std::min(length, day.day() + 2); ++near) {
    if ((has(field.workday_near, near) || has(field.workday_near_before_last, length - near)) &&
        nearest_workday(cctz::civil_day(day.year(), day.month(), near)) == day) {
      return true;
    }
  }
  return false;
}

bool allows(const Weekdays& field, cctz::civil_day day) {
  const int weekday = weekday_of(day);
  return has(field.every, weekday) ||
         has(field.nth.at(static_cast<std::size_t>(day.day() - 1) / 7), weekday) ||
         (has(field.last, weekday) && day.day() + 7 > length_of_month(day));
}

bool allows(const Pattern& pattern, cctz::civil_day day) {
  return pattern.either_day ? allows(pattern.weekdays, day) || allows(pattern.month_days, day)
                            : allows(pattern.weekdays, day) && allows(pattern.month_days, day);
}

}  // namespace

std::optional<cctz::civil_second> Pattern::first_from(cctz::civil_second from) const {
  cctz::civil_second time = std::max(from, cctz::civil_second(first_year));
  while (time.year() <= last_year) {
    if (!has(years, time.year() - first_year)) {
      time = cctz::civil_year(time) + 1;
    } else if (!has(months, time.month())) {
      time = cctz::civil_month(time) + 1;
    } else if (!allows(*this, cctz::civil_day(time))) {
      time = cctz::civil_day(time) + 1;
    } else if (!has(hours, time.hour())) {
      time = cctz::civil_hour(time) + 1;
    } else if (!has(minutes, time.minute())) {
      time = cctz::civil_minute(time) + 1;
    } else if (!has(seconds, time.second())) {
      ++time;
    } else {
      return time;
    }
  }
  return std::nullopt;
}

}  // namespace redgrid::detail::cron
