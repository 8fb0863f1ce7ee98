// An expression is read or refused, and its runs are in order with none in between.

#include <chrono>

#include <redgrid/services/cron_schedule.hpp>

#include "fuzz/target.hpp"

namespace redgrid::fuzz {

using namespace std::chrono_literals;

void check(std::string_view input) {
  // An hour before Berlin's clocks go back.
  constexpr std::chrono::sys_seconds start = std::chrono::sys_days(2025y / 10 / 26);
  for (const char* zone : {"UTC", "Europe/Berlin"}) {
    const auto schedule =
        attempt(Errc::invalid_argument, [&] { return CronSchedule(input, zone); });
    if (!schedule) return;
    auto time = start;
    for (int run = 0; run < 3; ++run) {
      const auto next = schedule->next_after(time);
      if (!next) break;
      require(*next > time, "the next run is later");
      require(schedule->next_after(*next - 1s) == next, "a run is found from just before it");
      require(schedule->next_after(time + (*next - time) / 2) == next, "no run is skipped");
      time = *next;
    }
  }
}

}  // namespace redgrid::fuzz
