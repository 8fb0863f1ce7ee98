#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include <redgrid/codec/errors.hpp>

namespace redgrid::detail {

/// What `take_utf8` returns for a malformed sequence.
inline constexpr char32_t malformed = 0xffffffff;
/// The first character that takes two UTF-16 units.
inline constexpr char32_t first_supplementary = 0x10000;

constexpr bool is_ascii(char byte) { return static_cast<unsigned char>(byte) < 0x80; }
constexpr bool is_surrogate(char32_t unit) { return unit >= 0xd800 && unit <= 0xdfff; }
constexpr char32_t high_surrogate(char32_t character) { return 0xd7c0 + (character >> 10); }
constexpr char32_t low_surrogate(char32_t character) { return 0xdc00 + (character & 0x3ff); }

/// Removes from `text`, and returns, the leading bytes that `Accept`.
template <bool (*Accept)(char)>
std::string_view take_while(std::string_view& text) {
  constexpr std::size_t block = 16;
  std::size_t size = 0;
  for (; size + block <= text.size(); size += block) {
    // This loop is vectorised, provided that it has no early exit and is not unrolled first.
    unsigned char refused = 0;
#pragma GCC unroll 1
    for (std::size_t i = 0; i < block; ++i)
      refused |= static_cast<unsigned char>(!Accept(text[size + i]));
    if (refused != 0) break;
  }
  while (size < text.size() && Accept(text[size])) ++size;
  const std::string_view taken(text.data(), size);
  text.remove_prefix(size);
  return taken;
}

/// Removes the leading UTF-8 sequence and returns its value, which may be a surrogate.
inline char32_t take_utf8(std::string_view& text) {
  if (text.empty()) return malformed;
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) {
    text.remove_prefix(1);
    return lead;
  }
  const std::size_t size = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
  if (lead < 0xc2 || lead > 0xf4 || size > text.size()) return malformed;
  char32_t value = lead & (0x7fU >> size);
  for (std::size_t i = 1; i < size; ++i) {
    if ((text[i] & 0xc0) != 0x80) return malformed;
    value = value << 6 | (text[i] & 0x3f);
  }
  text.remove_prefix(size);
  const bool overlong = (size == 3 && value < 0x800) || (size == 4 && value < first_supplementary);
  return overlong || value > 0x10ffff ? malformed : value;
}

/// Removes and returns the leading character of a string that Java is to read.
inline char32_t take_character(std::string_view& text) {
  const char32_t character = take_utf8(text);
  if (character == malformed || is_surrogate(character)) {
    fail_encode("a string is not valid UTF-8: store binary data as redgrid::Bytes");
  }
  return character;
}

/// Appends a character, or one surrogate, in UTF-8.
inline void append_utf8(char32_t value, std::string& out) {
  const int extra = value < 0x80 ? 0 : value < 0x800 ? 1 : value < first_supplementary ? 2 : 3;
  out += static_cast<char>(extra == 0 ? value : 0xff80U >> extra | value >> (6 * extra));
  for (int shift = 6 * (extra - 1); shift >= 0; shift -= 6) {
    out += static_cast<char>(0x80 | (value >> shift & 0x3f));
  }
}

/// The character that two stored UTF-16 units stand for.
inline char32_t join_surrogates(char32_t high, char32_t low) {
  if (high >> 10 != 0xd800 >> 10 || low >> 10 != 0xdc00 >> 10) {
    fail_decode("a string holds half of a UTF-16 surrogate pair, which UTF-8 cannot express");
  }
  return first_supplementary + ((high & 0x3ff) << 10 | (low & 0x3ff));
}

}  // namespace redgrid::detail
