#pragma once

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <initializer_list>
#include <string_view>

namespace redgrid::detail::resp {

// The type, twenty digits and the line's end.
inline constexpr std::size_t longest_header = 23;

inline char* end_line(char* at) {
  *at++ = '\r';
  *at++ = '\n';
  return at;
}

inline char* header_at(char* at, char type, std::size_t number) {
  *at++ = type;
  return end_line(std::to_chars(at, at + 20, number).ptr);
}

/// Appends up to `most` bytes to a fmt buffer, through `char* fill(char*)`.
void append_up_to(auto& out, std::size_t most, auto fill) {
  out.reserve(out.size() + most);
  out.resize(static_cast<std::size_t>(fill(out.data() + out.size()) - out.data()));
}

/// Appends bytes that are encoded already.
void raw(auto& out, std::string_view bytes) {
  append_up_to(out, bytes.size(),
               [bytes](char* at) { return std::copy_n(bytes.data(), bytes.size(), at); });
}

/// Appends the start of a command of `words` words.
void begin_command(auto& out, std::size_t words) {
  append_up_to(out, longest_header, [words](char* at) { return header_at(at, '*', words); });
}

/// Appends one word of a command.
void bulk(auto& out, std::string_view bytes) {
  append_up_to(out, longest_header + bytes.size() + 2, [bytes](char* at) {
    return end_line(std::copy_n(bytes.data(), bytes.size(), header_at(at, '$', bytes.size())));
  });
}

/// Removes the first word from words that `bulk` has encoded, and returns it.
inline std::string_view take_bulk(std::string_view& words) {
  std::size_t size = 0;
  const char* line_end = std::from_chars(words.data() + 1, words.data() + words.size(), size).ptr;
  const std::string_view word(line_end + 2, size);
  words = {word.data() + size + 2, words.data() + words.size()};
  return word;
}

/// Appends a whole command.
void command(auto& out, std::initializer_list<std::string_view> words) {
  begin_command(out, words.size());
  for (const std::string_view word : words) bulk(out, word);
}

}  // namespace redgrid::detail::resp
