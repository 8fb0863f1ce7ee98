#include "services/tasks/rule.hpp"

#include <algorithm>
#include <chrono>
#include <variant>

#include <fmt/format.h>

#include "services/tasks/layout.hpp"

namespace redgrid::detail::tasks {

std::string write_rule(const Rule& rule) {
  if (const auto* rate = std::get_if<FixedRate>(&rule)) {
    return fmt::format("rate {} ", rate->period.count());
  }
  if (const auto* delay = std::get_if<FixedDelay>(&rule)) {
    return fmt::format("delay {} ", delay->pause.count());
  }
  const auto& cron = std::get<CronSchedule>(rule);
  return fmt::format("cron {} {}", cron.zone(), cron.expression());
}

Rule read_rule(std::string_view text) {
  const std::string_view type = take_word(text);
  if (type == "cron") {
    const std::string_view zone = take_word(text);
    return CronSchedule(text, zone);
  }
  const Milliseconds length(take_number(text, ' '));
  if (length > 0ms && type == "rate") return FixedRate{length};
  if (length > 0ms && type == "delay") return FixedDelay{length};
  throw Error(Errc::decode_failed, "the schedule's rule cannot be read");
}

std::optional<Milliseconds> next_due(const Rule& rule, Milliseconds due, Milliseconds now) {
  if (const auto* delay = std::get_if<FixedDelay>(&rule)) return now + delay->pause;
  const Milliseconds latest = std::max(due, now);
  if (const auto* rate = std::get_if<FixedRate>(&rule)) {
    return due + ((latest - due) / rate->period + 1) * rate->period;
  }
  const auto next =
      std::get<CronSchedule>(rule).next_after(std::chrono::system_clock::time_point(latest));
  return next ? std::optional<Milliseconds>(next->time_since_epoch()) : std::nullopt;
}

}  // namespace redgrid::detail::tasks
