#pragma once

#include <string>
#include <string_view>

namespace redgrid::detail {

/// The Redis glob that matches `literal` and nothing else.
inline std::string glob_escaped(std::string_view literal) {
  std::string pattern;
  for (const char each : literal) {
    if (std::string_view("*?[]\\").contains(each)) pattern.push_back('\\');
    pattern.push_back(each);
  }
  return pattern;
}

}  // namespace redgrid::detail
