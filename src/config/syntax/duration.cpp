#include "config/syntax/duration.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <string>
#include <utility>

#include "config/syntax/words.hpp"
#include "core/text.hpp"

namespace redgrid::detail {
namespace {

using namespace std::chrono_literals;
// Floating point, which cannot overflow.
using Length = std::chrono::duration<double, std::nano>;
using Unit = std::pair<std::string_view, Length>;

std::optional<Length> with_unit(std::string_view text) {
  constexpr std::array<Unit, 8> units{{
      {"", 1ms},
      {"NS", 1ns},
      {"US", 1us},
      {"MS", 1ms},
      {"S", 1s},
      {"M", 1min},
      {"H", 1h},
      {"D", 24h},
  }};
  const auto digits = text.substr(0, text.find_first_not_of("0123456789"));
  const auto count = parse_number<std::uint64_t>(digits);
  const auto* unit = std::ranges::find(units, trimmed(text.substr(digits.size())), &Unit::first);
  if (!count || unit == units.end()) return std::nullopt;
  return static_cast<double>(*count) * unit->second;
}

// Takes a number and its `unit` off the front of `text`, if they are there.
Length take(std::string_view& text, char unit, Length length) {
  if (text.empty() || text[0] < '0' || text[0] > '9') return {};
  double count = 0;
  const auto [end, error] =
      std::from_chars(text.data(), text.data() + text.size(), count, std::chars_format::fixed);
  const auto size = static_cast<std::size_t>(end - text.data());
  if (error != std::errc() || !text.substr(size).starts_with(unit)) return {};
  text.remove_prefix(size + 1);
  return Length(std::round(count * length.count()));
}

std::optional<Length> after_iso_prefix(std::string_view text) {
  if (text.empty() || text.ends_with('T')) return std::nullopt;
  Length total = take(text, 'D', 24h);
  if (text.starts_with('T')) {
    text.remove_prefix(1);
    total += take(text, 'H', 1h);
    total += take(text, 'M', 1min);
    total += take(text, 'S', 1s);
  }
  return text.empty() ? std::optional(total) : std::nullopt;
}

}  // namespace

std::optional<Duration> parse_duration(std::string_view text) {
  const std::string upper = upper_case(text);
  return upper.starts_with('P') ? after_iso_prefix(std::string_view(upper).substr(1))
                                : with_unit(upper);
}

}  // namespace redgrid::detail
