#pragma once

#include <charconv>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace redgrid::detail {

std::string_view trimmed(std::string_view text);

/// The parts between separators, empty ones included.
std::vector<std::string_view> split(std::string_view text, char separator);

/// A name in upper case without `-` and `_`, so that its relaxed spellings are equal.
std::string relaxed(std::string_view name);

/// The known name of which `name` seems to be a misspelling.
std::optional<std::string> likely_meant(std::string_view name, std::span<const std::string> known);

/// The start of `text` that could be a key. What follows may be a value that lost its separator.
std::string_view leading_key(std::string_view text);

/// The number that all of `text` spells.
template <class Number>
std::optional<Number> parse_number(std::string_view text, int base = 10) {
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

}  // namespace redgrid::detail
