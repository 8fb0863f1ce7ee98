#include "config/syntax/properties.hpp"

#include <algorithm>
#include <cstdint>
#include <string>

#include "codec/unicode.hpp"
#include "config/syntax/words.hpp"

namespace redgrid::detail {
namespace {

constexpr std::string_view blanks = " \t\f";

std::string_view unindented(std::string_view line) {
  return line.substr(std::min(line.find_first_not_of(blanks), line.size()));
}

bool ends_in_escape(std::string_view text) {
  return (text.size() - (text.find_last_not_of('\\') + 1)) % 2 == 1;
}

// What follows `\u`: four hex digits, and a second escape if they are half of a pair.
char32_t take_escaped_character(std::string_view& text, const Setting& document, int line) {
  const auto take_unit = [&]() -> char32_t {
    const auto unit = parse_number<std::uint16_t>(text.substr(0, 4), 16);
    if (!unit || text.size() < 4) {
      document.origin->fail(line, R"(\u needs four hex digits; write a backslash as \\)");
    }
    text.remove_prefix(4);
    return *unit;
  };
  const char32_t unit = take_unit();
  if (!is_surrogate(unit)) return unit;
  if (unit < 0xdc00 && text.starts_with("\\u")) {
    text.remove_prefix(2);
    const char32_t low = take_unit();
    if (is_surrogate(low) && low >= 0xdc00) return join_surrogates(unit, low);
  }
  document.origin->fail(line, R"(a \u escape is half of a surrogate pair)");
}

// Takes `text` up to one of `stops`, without its escapes and its trailing blanks.
std::string take_field(std::string_view& text, std::string_view stops, const Setting& document,
                       int line) {
  constexpr std::string_view letters = "tnrf";
  constexpr std::string_view controls = "\t\n\r\f";
  std::string field;
  std::size_t kept = 0;
  while (!text.empty() && !stops.contains(text[0])) {
    const bool escaped = text[0] == '\\' && text.size() > 1;
    const char c = text[escaped ? 1 : 0];
    text.remove_prefix(escaped ? 2 : 1);
    if (escaped && c == 'u') {
      append_utf8(take_escaped_character(text, document, line), field);
    } else {
      const auto control = escaped ? letters.find(c) : std::string_view::npos;
      field += control == std::string_view::npos ? c : controls[control];
    }
    if (escaped || !blanks.contains(c)) kept = field.size();
  }
  field.resize(kept);
  return field;
}

void add_property(std::string_view text, int line, Setting& document) {
  const std::string key = take_field(text, "=: \t\f", document, line);
  text = unindented(text);
  if (text.starts_with('=') || text.starts_with(':')) text = unindented(text.substr(1));
  document.children.push_back({document.origin, line, key, key, Setting::Shape::scalar,
                               take_field(text, {}, document, line)});
}

}  // namespace

bool is_properties(std::string_view text, std::string_view file_name) {
  bool assigns = false;
  bool nests = trimmed(text).starts_with('{');
  for (const std::string_view line : split(text, '\n')) {
    const std::string_view content = trimmed(line.substr(0, line.find(" #")));
    const std::string_view key = leading_key(content);
    const std::string_view rest = trimmed(content.substr(key.size()));
    assigns = assigns || (!key.empty() && rest.starts_with('='));
    nests = nests || (!key.empty() && rest == ":") || content == "---";
  }
  return assigns != nests ? assigns : file_name.ends_with(".properties");
}

std::vector<Setting> parse_properties(std::string_view text,
                                      const std::shared_ptr<const Origin>& origin) {
  const Setting blank{.origin = origin, .shape = Setting::Shape::map};
  std::vector<Setting> documents{blank};
  const auto lines = split(text, '\n');
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const std::string_view content = trimmed(lines[i]);
    if ((content == "#---" || content == "!---") && lines[i].starts_with(content)) {
      documents.push_back(blank);
    }
    if (content.empty() || content[0] == '#' || content[0] == '!') continue;

    const int first_line = static_cast<int>(i) + 1;
    std::string joined;
    for (;; ++i) {
      joined += unindented(lines[i]);
      if (!ends_in_escape(lines[i])) break;
      joined.pop_back();
      if (i + 1 == lines.size()) break;
    }
    add_property(joined, first_line, documents.back());
  }
  return documents;
}

}  // namespace redgrid::detail
