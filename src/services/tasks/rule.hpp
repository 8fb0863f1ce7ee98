#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <redgrid/services/executor_core.hpp>

#include "core/time.hpp"

namespace redgrid::detail::tasks {

/// As an envelope holds it: `rate 1000 `, `delay 1000 ` or `cron UTC * * * * *`.
std::string write_rule(const Rule& rule);
/// Throws if the text is no rule, or this machine lacks its time zone.
Rule read_rule(std::string_view text);

/// When to run next, if ever, after a run that was `due` and ended at `now`. All are times since
/// the epoch. What has been missed is left out.
std::optional<Milliseconds> next_due(const Rule& rule, Milliseconds due, Milliseconds now);

/// Answers with the server's time in milliseconds.
extern const Command server_time;

}  // namespace redgrid::detail::tasks
