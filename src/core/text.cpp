#include "core/text.hpp"

#include <fmt/format.h>

namespace redgrid::detail {

std::string in_quotes(std::string_view text) {
  constexpr std::size_t longest = 300;
  // A copy, because fmt 9 may read a few bytes past a broken UTF-8 sequence at the end.
  std::string shown(text.substr(0, longest));
  const std::size_t size = shown.size();
  shown.append(4, '\0');
  return fmt::format("{:?}{}", std::string_view(shown.data(), size),
                     text.size() > longest ? "..." : "");
}

std::string upper_case(std::string_view text) {
  std::string upper(text);
  for (char& c : upper) {
    if (c >= 'a' && c <= 'z') c = static_cast<char>(c - 'a' + 'A');
  }
  return upper;
}

}  // namespace redgrid::detail
