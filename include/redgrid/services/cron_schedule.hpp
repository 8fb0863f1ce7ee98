#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace redgrid {

/// A cron expression in a time zone: a cheap, copyable value.
///
/// Five fields are Unix's `minute hour day month weekday`, where Sunday is 0 or 7. Six or seven
/// are Quartz's `second minute hour day month weekday [year]`, where Sunday is 1.
class CronSchedule {
 public:
  /// `zone` is a name such as `Europe/Berlin`. Throws `Errc::invalid_argument` for an expression
  /// that is malformed or matches no date, and for an unknown zone.
  explicit CronSchedule(std::string_view expression, std::string_view zone = "UTC");

  /// The expression, as it was given.
  [[nodiscard]] const std::string& expression() const noexcept;
  /// The time zone's name.
  [[nodiscard]] const std::string& zone() const noexcept;

  /// The first run after `time`; empty if there is none up to the year 2199.
  ///
  /// A time of day that a clock change skips runs at the change, and one that it repeats runs
  /// the first time. An expression that matches every hour follows the clock instead.
  [[nodiscard]] std::optional<std::chrono::sys_seconds> next_after(
      std::chrono::system_clock::time_point time) const;

 private:
  struct Rules;
  std::shared_ptr<const Rules> rules_;
};

}  // namespace redgrid
