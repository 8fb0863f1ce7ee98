// A time is read or refused, and what was read can be written in both notations.

#include "config/syntax/duration.hpp"

#include <chrono>
#include <string>

#include "fuzz/target.hpp"

namespace redgrid::fuzz {

void check(std::string_view input) {
  const auto time = detail::parse_duration(input);
  if (!time) return;
  require(time->nanoseconds().count() >= 0 && *time <= Duration::forever(), "a time is in range");

  const auto whole = std::chrono::floor<std::chrono::seconds>(time->nanoseconds());
  const std::string count = std::to_string(whole.count());
  require(detail::parse_duration(count + 's') == Duration(whole), "seconds are read back");
  require(detail::parse_duration("PT" + count + 'S') == Duration(whole), "ISO 8601 is read back");
}

}  // namespace redgrid::fuzz
