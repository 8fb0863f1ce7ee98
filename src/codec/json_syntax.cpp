#include "codec/json_syntax.hpp"

#include <charconv>
#include <cstdint>

#include "codec/unicode.hpp"

namespace redgrid::detail {
namespace {

// Characters with a short escape, and the letter of each. Jackson reads `\/` but never writes it.
constexpr std::string_view escaped = "\"\\\b\t\n\f\r/";
constexpr std::string_view escape_letters = "\"\\btnfr/";

constexpr bool is_verbatim(char byte) {
  return static_cast<signed char>(byte) >= ' ' && byte != '"' && byte != '\\';
}

void append_escaped_unit(char32_t unit, std::string& out) {
  constexpr std::string_view digits = "0123456789ABCDEF";
  out += "\\u";
  for (int shift = 12; shift >= 0; shift -= 4) out += digits[unit >> shift & 0xf];
}

// Appends a character that is not verbatim.
void append_special(char32_t character, std::string& out) {
  if (character >= first_supplementary) {
    append_escaped_unit(high_surrogate(character), out);
    append_escaped_unit(low_surrogate(character), out);
  } else if (character >= 0x80) {
    append_utf8(character, out);
  } else if (const auto i = escaped.find(static_cast<char>(character));
             i != std::string_view::npos) {
    out += '\\';
    out += escape_letters[i];
  } else {
    append_escaped_unit(character, out);
  }
}

[[noreturn]] void fail_malformed() { fail_decode("a JSON string is malformed or cut short"); }

// Removes `\uXXXX` and returns its value, or returns `malformed`.
char32_t take_escaped_unit(std::string_view& text) {
  if (text.size() < 6 || !text.starts_with("\\u")) return malformed;
  std::uint16_t unit = 0;
  const char* end = text.data() + 6;
  if (std::from_chars(text.data() + 2, end, unit, 16).ptr != end) return malformed;
  text.remove_prefix(6);
  return unit;
}

// Removes a character that is not verbatim.
char32_t take_special(std::string_view& text) {
  if (!text.starts_with('\\')) {
    const char32_t character = take_utf8(text);
    if (character < ' ' || character == malformed || is_surrogate(character)) fail_malformed();
    return character;
  }
  if (const auto i = escape_letters.find_first_of(text.substr(1, 1)); i != std::string_view::npos) {
    text.remove_prefix(2);
    return static_cast<char32_t>(escaped[i]);
  }
  const char32_t unit = take_escaped_unit(text);
  if (unit == malformed) fail_malformed();
  return is_surrogate(unit) ? join_surrogates(unit, take_escaped_unit(text)) : unit;
}

}  // namespace

void append_json_string(std::string_view text, std::string& out) {
  out += '"';
  while (!text.empty()) {
    if (is_verbatim(text.front())) {
      out += take_while<is_verbatim>(text);
    } else {
      append_special(take_character(text), out);
    }
  }
  out += '"';
}

std::string take_json_string(std::string_view& text) {
  std::string value(take_while<is_verbatim>(text));
  while (!text.starts_with('"')) {
    if (!text.empty() && is_verbatim(text.front())) {
      value += take_while<is_verbatim>(text);
    } else {
      append_utf8(take_special(text), value);
    }
  }
  text.remove_prefix(1);
  return value;
}

}  // namespace redgrid::detail
