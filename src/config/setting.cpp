#include "config/setting.hpp"

#include <algorithm>
#include <filesystem>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <redgrid/error.hpp>

#include "codec/unicode.hpp"
#include "config/syntax/duration.hpp"
#include "config/syntax/words.hpp"
#include "config/url.hpp"
#include "core/text.hpp"

namespace redgrid::detail {
namespace {

std::string locate(const Origin& origin, int line) {
  return line > 0 ? fmt::format("{} line {}", origin.label, line) : origin.label;
}

std::string shown_key(std::string_view key) {
  const std::string_view shown = leading_key(key.substr(0, 200));
  return std::string(shown) + (shown.size() < key.size() ? "..." : "");
}

// Without the underscores that YAML allows between digits.
std::string numeral(const Setting& setting) {
  std::string digits(trimmed(setting.text()));
  std::erase(digits, '_');
  if (digits.starts_with('0') && parse_number<unsigned>(digits).value_or(0) > 7) {
    setting.fail("Java may read a number with a leading zero as octal; remove the zero");
  }
  return digits;
}

}  // namespace

std::shared_ptr<const Origin> Origin::of_file(const std::string& path) {
  return std::make_shared<const Origin>(
      Origin{in_quotes(path), std::filesystem::path(path).parent_path()});
}

void Origin::fail(int line, std::string_view cause) const {
  throw Error(Errc::invalid_config, fmt::format("{}: {}", locate(*this, line), cause));
}

std::vector<Setting> Setting::of_environment(const std::string& folder) {
  const auto origin = std::make_shared<const Origin>(Origin{"the environment", folder});
  std::vector<Setting> variables;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const auto equals = text.find('=');
    if (equals == std::string_view::npos) continue;
    const std::string name(text.substr(0, equals));
    variables.push_back(
        {origin, 0, name, name, Shape::scalar, std::string(text.substr(equals + 1))});
  }
  return variables;
}

const Setting* Setting::find(std::string_view child_name) const {
  const auto child = std::ranges::find(children, child_name, &Setting::name);
  return child == children.end() || child->shape == Shape::null ? nullptr : &*child;
}

const std::string& Setting::text() const {
  if (shape == Shape::list || shape == Shape::map || !tag.empty()) {
    fail("must be one plain value; put text that starts with !, [ or { in quotes");
  }
  for (std::string_view rest = value; !rest.empty();) {
    if (take_utf8(rest) == malformed) fail("is not UTF-8; save it in that encoding");
  }
  return value;
}

bool Setting::flag() const {
  const std::string word = upper_case(trimmed(text()));
  if (word == "TRUE" || word == "YES" || word == "ON" || word == "1") return true;
  if (word == "FALSE" || word == "NO" || word == "OFF" || word == "0") return false;
  fail("must be true or false");
}

int Setting::integer(int least, int most) const {
  const auto number = parse_number<int>(numeral(*this));
  if (!number || *number < least || *number > most) {
    fail(fmt::format("must be a whole number from {} to {}", least, most));
  }
  return *number;
}

Duration Setting::duration() const {
  const auto length = parse_duration(numeral(*this));
  if (!length) fail("must be a time, such as 1500 (milliseconds), 1500ms, 2s or PT1.5S");
  return *length;
}

std::string Setting::path() const {
  std::string_view location = trimmed(text());
  const auto take = [&](std::string_view prefix) {
    const bool found = location.starts_with(prefix);
    if (found) location.remove_prefix(prefix.size());
    return found;
  };
  if (take("file://") || take("file:")) {
    return percent_decoded(location).value_or(std::string(location));
  }
  if (take("classpath:")) take("/");
  if (location.substr(leading_key(location).size()).starts_with(':')) {
    fail("must be a local file, as a path or after file: or classpath:");
  }
  return std::filesystem::path(origin->folder) / location;
}

std::vector<Setting> Setting::items() const {
  if (shape == Shape::list) return children;
  if (shape == Shape::map) fail("must be a list");
  std::vector<Setting> parts;
  for (const std::string_view part : split(text(), ',')) {
    if (trimmed(part).empty()) continue;
    parts.push_back({origin, line, key, {}, Shape::scalar, std::string(trimmed(part))});
  }
  return parts;
}

const std::vector<Setting>& Setting::entries() const {
  if (shape == Shape::list || !value.empty()) fail("must hold keys with values");
  return children;
}

std::size_t Setting::index_among(const std::vector<std::string_view>& names) const {
  const auto found = std::ranges::find(names, relaxed(trimmed(text())), relaxed);
  if (found == names.end()) fail(fmt::format("must be one of {}", fmt::join(names, ", ")));
  return static_cast<std::size_t>(found - names.begin());
}

std::string Setting::place() const {
  return locate(*origin, line) + (key.empty() ? "" : ": " + shown_key(key));
}

void Setting::fail(std::string_view cause) const {
  throw Error(Errc::invalid_config, fmt::format("{}: {}", place(), cause));
}

void Setting::fail_unknown(std::string_view spelt, std::span<const std::string> known) const {
  if (const auto meant = likely_meant(spelt, known)) {
    fail(fmt::format("unknown key; did you mean {}?", *meant));
  }
  if (empty()) {  // it may be the tail of a password
    origin->fail(line, "an unknown key has no value; check the separators and quotes");
  }
  fail("unknown key, which might matter; correct it, move it elsewhere or remove it");
}

void Setting::fail_unset(std::string_view placeholder, std::string_view form) const {
  const bool may_be_secret = upper_case(key).ends_with("PASSWORD") && value != placeholder;
  fail(fmt::format("{} is not set; set it, or write {}",
                   may_be_secret ? "a variable in it" : leading_key(placeholder.substr(2, 200)),
                   form));
}

}  // namespace redgrid::detail
