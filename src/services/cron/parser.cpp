#include <algorithm>
#include <array>
#include <charconv>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <redgrid/error.hpp>

#include "core/text.hpp"
#include "services/cron/pattern.hpp"

namespace redgrid::detail::cron {
namespace {

constexpr std::size_t longest_expression = 1000;
constexpr auto npos = std::string_view::npos;

constexpr std::array<std::string_view, 12> month_names{"JAN", "FEB", "MAR", "APR", "MAY", "JUN",
                                                       "JUL", "AUG", "SEP", "OCT", "NOV", "DEC"};
constexpr std::array<std::string_view, 7> weekday_names{"SUN", "MON", "TUE", "WED",
                                                        "THU", "FRI", "SAT"};
constexpr std::array<std::pair<std::string_view, std::string_view>, 7> nicknames{{
    {"@YEARLY", "0 0 1 1 *"},
    {"@ANNUALLY", "0 0 1 1 *"},
    {"@MONTHLY", "0 0 1 * *"},
    {"@WEEKLY", "0 0 * * 0"},
    {"@DAILY", "0 0 * * *"},
    {"@MIDNIGHT", "0 0 * * *"},
    {"@HOURLY", "0 * * * *"},
}};

[[noreturn]] void refuse(const std::string& cause) { throw Error(Errc::invalid_argument, cause); }

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> parts;
  for (std::size_t end = 0; end != npos; text.remove_prefix(end + 1)) {
    end = text.find_first_of(separators);
    parts.push_back(text.substr(0, end));
  }
  return parts;
}

/// The numbers and names that may stand in one place of an expression.
struct Field {
  std::string_view name;
  int low;
  int high;
  /// The value that has the first bit.
  int origin = 0;
  /// After how many values it comes round again; zero if never.
  int cycle = high - low + 1;
  /// Of the values from `low` on.
  std::span<const std::string_view> names{};

  [[nodiscard]] int value(std::string_view text) const {
    if (const auto found = std::ranges::find(names, text); found != names.end()) {
      return low + static_cast<int>(found - names.begin());
    }
    int number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc() || end != text.data() + text.size() || text.starts_with('-') ||
        number < low || number > high) {
      refuse(fmt::format("the {} must be {} to {}{}, not {}", name, low, high,
                         names.empty() ? "" : fmt::format(" or {} to {}", names[0], names.back()),
                         in_quotes(text)));
    }
    return number;
  }

  [[nodiscard]] std::size_t bit(int number) const {
    return static_cast<std::size_t>((cycle == 0 ? number : low + (number - low) % cycle) - origin);
  }
  [[nodiscard]] std::size_t bit_of(std::string_view text) const { return bit(value(text)); }

  /// One item of a list: `*`, `a` or `a-b`, perhaps with `/step`.
  [[nodiscard]] Values range(std::string_view item) const {
    const std::size_t slash = item.find('/');
    const std::string_view span = item.substr(0, slash);
    const bool stepped = slash != npos;
    int from = low;
    int to = high;
    if (span != "*" && !(stepped && span.empty())) {
      const std::size_t dash = span.find('-');
      from = value(span.substr(0, dash));
      if (dash != npos) {
        to = value(span.substr(dash + 1));
      } else if (!stepped) {
        to = from;
      }
    }
    if (to < from) to += cycle;
    if (to < from) refuse(fmt::format("the {} range {} runs backwards", name, in_quotes(span)));

    const std::string step_name = fmt::format("{}'s step", name);
    const int step =
        stepped ? Field{step_name, 1, high - low + 1}.value(item.substr(slash + 1)) : 1;
    Values values;
    for (int number = from; number <= to; number += step) values.set(bit(number));
    return values;
  }

  [[nodiscard]] Values list(std::string_view text) const {
    Values values;
    for (const std::string_view item : split(text, ",")) values |= range(item);
    return values;
  }
};

constexpr Field second{"second", 0, 59};
constexpr Field minute{"minute", 0, 59};
constexpr Field hour{"hour", 0, 23};
constexpr Field month_day{"day of the month", 1, 31};
constexpr Field days_before_last{"number after L-", 0, 30};
constexpr Field month{.name = "month", .low = 1, .high = 12, .names = month_names};
constexpr Field unix_weekday{"day of the week", 0, 7, 0, 7, weekday_names};
constexpr Field quartz_weekday{"day of the week", 1, 7, 1, 7, weekday_names};
constexpr Field week{"number after #", 1, 5, 1};
constexpr Field year{"year", first_year, last_year, first_year, 0};

bool is_any(std::string_view day_field) { return day_field == "*" || day_field == "?"; }

MonthDays read_month_days(std::string_view text) {
  MonthDays field;
  for (std::string_view item : split(is_any(text) ? "*" : text, ",")) {
    const bool workday = item.ends_with('W');
    if (workday) item.remove_suffix(1);
    if (item == "L" || item.starts_with("L-")) {
      (workday ? field.workday_near_before_last : field.before_last)
          .set(item == "L" ? 0 : days_before_last.bit_of(item.substr(2)));
    } else if (workday) {
      field.workday_near.set(month_day.bit_of(item));
    } else {
      field.days |= month_day.range(item);
    }
  }
  return field;
}

Weekdays read_weekdays(std::string_view text, const Field& weekday) {
  Weekdays field;
  for (const std::string_view item : split(is_any(text) ? "*" : text, ",")) {
    if (const std::size_t hash = item.find('#'); hash != npos) {
      field.nth.at(week.bit_of(item.substr(hash + 1))).set(weekday.bit_of(item.substr(0, hash)));
    } else if (item == "L") {
      field.every.set(weekday.bit_of("SAT"));
    } else if (item.ends_with('L')) {
      field.last.set(weekday.bit_of(item.substr(0, item.size() - 1)));
    } else {
      field.every |= weekday.range(item);
    }
  }
  return field;
}

/// Reads the five fields that both forms have.
Pattern read_common(std::span<const std::string_view> fields, const Field& weekday) {
  return {.seconds = second.list("0"),
          .minutes = minute.list(fields[0]),
          .hours = hour.list(fields[1]),
          .month_days = read_month_days(fields[2]),
          .months = month.list(fields[3]),
          .weekdays = read_weekdays(fields[4], weekday),
          .years = year.list("*")};
}

Pattern read_unix(std::span<const std::string_view> fields) {
  Pattern pattern = read_common(fields, unix_weekday);
  const auto open = [](std::string_view field) { return field == "?" || field.starts_with('*'); };
  pattern.either_day = !open(fields[2]) && !open(fields[4]);
  return pattern;
}

Pattern read_quartz(std::span<const std::string_view> fields) {
  Pattern pattern = read_common(fields.subspan(1), quartz_weekday);
  pattern.seconds = second.list(fields[0]);
  if (fields.size() == 7) pattern.years = year.list(fields[6]);
  // Spring's six fields look alike but count from Monday. Quartz's `?` tells them apart.
  const bool numbered = fields[5].find_first_of("0123456789") != npos;
  if (!is_any(fields[5]) && fields[3] != "?" && (fields[3] != "*" || numbered)) {
    refuse(
        "with six or seven fields, the day of the month or of the week must be ?, and Sunday is 1");
  }
  return pattern;
}

std::vector<std::string_view> fields_of(std::string_view text) {
  std::vector<std::string_view> fields = split(text, " \t\r\n");
  std::erase(fields, std::string_view());
  for (const auto& [nickname, meaning] : nicknames) {
    if (fields.size() == 1 && fields[0] == nickname) return split(meaning, " ");
  }
  return fields;
}

Pattern read(std::string_view expression) {
  if (expression.size() > longest_expression) {
    refuse(fmt::format("it is longer than {} characters", longest_expression));
  }
  const std::string text = upper_case(expression);
  const std::vector<std::string_view> fields = fields_of(text);
  if (fields.size() < 5 || fields.size() > 7) {
    refuse(fmt::format("it must have 5, 6 or 7 fields, not {}", fields.size()));
  }
  const Pattern pattern = fields.size() == 5 ? read_unix(fields) : read_quartz(fields);
  if (!pattern.first_from(cctz::civil_second(first_year))) refuse("no date matches it");
  return pattern;
}

}  // namespace

Pattern parse(std::string_view expression) {
  try {
    return read(expression);
  } catch (const Error& error) {
    refuse(fmt::format("cron expression {}: {}", in_quotes(expression), error.what()));
  }
}

}  // namespace redgrid::detail::cron
