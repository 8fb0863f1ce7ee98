#pragma once

#include <array>
#include <charconv>
#include <cstddef>
#include <initializer_list>
#include <string_view>

namespace redgrid::detail::resp {

/// Appends `*count` or `$length`, to any buffer with `append(first, last)`.
void header(auto& out, char type, std::size_t number) {
  std::array<char, 24> text{type};
  char* end = std::to_chars(&text[1], &text[21], number).ptr;
  *end++ = '\r';
  *end++ = '\n';
  out.append(text.data(), end);
}

/// Appends one word of a command.
void bulk(auto& out, std::string_view bytes) {
  constexpr std::string_view line_end = "\r\n";
  header(out, '$', bytes.size());
  out.append(bytes.data(), bytes.data() + bytes.size());
  out.append(line_end.data(), line_end.data() + line_end.size());
}

/// Appends a whole command.
void command(auto& out, std::initializer_list<std::string_view> words) {
  header(out, '*', words.size());
  for (const std::string_view word : words) bulk(out, word);
}

}  // namespace redgrid::detail::resp
