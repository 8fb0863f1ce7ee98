#include "config/syntax/words.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/text.hpp"

namespace redgrid::detail {
namespace {

// Counts a swap of neighbours as one edit.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> above;
  for (std::size_t i = 0; i < a.size(); ++i) {
    const auto two_above = std::exchange(above, row);
    row[0] = i + 1;
    for (std::size_t j = 0; j < b.size(); ++j) {
      row[j + 1] = std::min({row[j] + 1, above[j + 1] + 1, above[j] + (a[i] == b[j] ? 0 : 1)});
      if (i > 0 && j > 0 && a[i] == b[j - 1] && a[i - 1] == b[j]) {
        row[j + 1] = std::min(row[j + 1], two_above[j - 1] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view blanks = " \t\f\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  while (true) {
    const auto end = text.find(separator);
    parts.push_back(text.substr(0, end));
    if (end == std::string_view::npos) return parts;
    text.remove_prefix(end + 1);
  }
}

std::string relaxed(std::string_view name) {
  std::string form = upper_case(name);
  std::erase_if(form, [](char c) { return c == '-' || c == '_'; });
  return form;
}

std::optional<std::string> likely_meant(std::string_view name, std::span<const std::string> known) {
  const std::string given = relaxed(name);
  std::size_t allowed = given.size() < 6 ? 1 : 2;
  std::optional<std::string> best;
  for (const std::string& candidate : known) {
    const std::string form = relaxed(candidate);
    if (form == given) return candidate;
    if (given.size() > form.size() + allowed || form.size() > given.size() + allowed) continue;
    if (const std::size_t distance = edit_distance(given, form); distance <= allowed) {
      best = candidate;
      allowed = distance - 1;
    }
  }
  return best;
}

std::string_view leading_key(std::string_view text) {
  return text.substr(0, text.find_first_not_of("abcdefghijklmnopqrstuvwxyz"
                                               "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-[]"));
}

}  // namespace redgrid::detail
