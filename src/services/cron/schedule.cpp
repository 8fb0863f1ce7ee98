#include <algorithm>
#include <cstddef>

#include <cctz/time_zone.h>
#include <fmt/format.h>

#include <redgrid/error.hpp>
#include <redgrid/services/cron_schedule.hpp>

#include "core/text.hpp"
#include "services/cron/pattern.hpp"

namespace redgrid {
namespace {

using namespace std::chrono_literals;
using std::chrono::sys_seconds;
using Lookup = cctz::time_zone::civil_lookup;

/// cctz takes paths too, and lower-case names such as `localtime` that differ between machines.
bool is_zone_name(std::string_view name) {
  constexpr std::size_t longest = 64;
  const auto capital = [](char c) { return c >= 'A' && c <= 'Z'; };
  return !name.empty() && name.size() <= longest && capital(name.front()) &&
         std::ranges::all_of(name, [&](char c) {
           return capital(c) || (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '/' ||
                  c == '_' || c == '+' || c == '-';
         });
}

cctz::time_zone load_zone(std::string_view name) {
  cctz::time_zone zone;
  if (!is_zone_name(name) || !cctz::load_time_zone(std::string(name), &zone)) {
    throw Error(Errc::invalid_argument,
                fmt::format("unknown time zone {}: give a name such as \"Europe/Berlin\", and "
                            "check that tzdata is installed",
                            detail::in_quotes(name)));
  }
  return zone;
}

}  // namespace

struct CronSchedule::Rules {
  std::string expression;
  std::string zone_name;
  detail::cron::Pattern pattern;
  cctz::time_zone zone;

  [[nodiscard]] bool hourly() const { return pattern.hours.count() == 24; }

  /// The first run after `time` at which the clock reads `from` or later.
  [[nodiscard]] std::optional<sys_seconds> first(sys_seconds time, cctz::civil_second from) const {
    for (auto match = pattern.first_from(from); match; match = pattern.first_from(*match + 1)) {
      const Lookup at = zone.lookup(*match);
      if (at.kind == Lookup::SKIPPED) {
        if (!hourly()) return at.trans;
      } else if (at.pre > time) {
        return at.pre;
      } else if (hourly() && at.post > time) {
        return at.post;
      }
    }
    return std::nullopt;
  }
};

CronSchedule::CronSchedule(std::string_view expression, std::string_view zone) {
  const detail::cron::Pattern pattern = detail::cron::parse(expression);
  const cctz::time_zone loaded = load_zone(zone);
  rules_ =
      std::make_shared<Rules>(Rules{std::string(expression), std::string(zone), pattern, loaded});
}

const std::string& CronSchedule::expression() const noexcept { return rules_->expression; }
const std::string& CronSchedule::zone() const noexcept { return rules_->zone_name; }

std::optional<sys_seconds> CronSchedule::next_after(
    std::chrono::system_clock::time_point time) const {
  const sys_seconds now = std::chrono::floor<std::chrono::seconds>(time);
  const cctz::civil_second reading = cctz::convert(now, rules_->zone);
  const std::optional<sys_seconds> next = rules_->first(now, reading + 1);

  // A clock that is about to go back will show earlier readings again.
  const Lookup at = rules_->zone.lookup(reading);
  const bool goes_back = at.kind == Lookup::REPEATED && now < at.trans;
  if (!goes_back || (next && *next < at.trans)) return next;
  return rules_->first(at.trans - 1s, cctz::convert(at.trans, rules_->zone));
}

}  // namespace redgrid
