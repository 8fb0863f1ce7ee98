#include "config/redisson/variables.hpp"

#include <cstdlib>

#include "core/file.hpp"

namespace redgrid::detail {
namespace {

// Takes `text` up to the end of its next `${...}` and returns that, or else takes all of it.
// What came before is added to `passed`.
std::string_view take_placeholder(std::string_view& text, std::string& passed) {
  for (auto start = text.find("${"); start != std::string_view::npos;) {
    const auto end = text.find_first_of("}\n", start);
    if (end != std::string_view::npos && text[end] == '}') {
      const std::string_view placeholder = text.substr(start, end + 1 - start);
      passed += text.substr(0, start);
      text.remove_prefix(end + 1);
      return placeholder;
    }
    start = text.find("${", end);
  }
  passed += text;
  text = {};
  return {};
}

}  // namespace

Substituted::Substituted(std::string_view raw, const Origin& origin) {
  while (!raw.empty()) {
    const std::string_view placeholder = take_placeholder(raw, text_);
    if (placeholder.empty()) break;
    const std::string_view inside = placeholder.substr(2, placeholder.size() - 3);
    const auto separator = inside.find(":-");
    if (const char* value = std::getenv(std::string(inside.substr(0, separator)).c_str())) {
      text_ += value;
    } else if (separator != std::string_view::npos && !inside.contains("${")) {
      text_ += inside.substr(separator + 2);
    } else {
      text_ += placeholder;
      unset_.emplace(placeholder);
    }
    if (text_.size() > max_file_size) {
      origin.fail(0, "with its variables it is larger than the limit of 1 MiB");
    }
  }
}

void Substituted::require_complete(const Setting& setting) const {
  std::string passed;
  for (std::string_view rest : {std::string_view(setting.name), std::string_view(setting.value)}) {
    while (!rest.empty()) {
      const std::string_view placeholder = take_placeholder(rest, passed);
      if (!unset_.contains(placeholder)) continue;
      const bool has_default = placeholder.contains(':');
      if (has_default) setting.fail("Redisson reads only ${NAME} and ${NAME:-default}, unnested");
      setting.fail_unset(placeholder, "${NAME:-default}");
    }
  }
  for (const Setting& child : setting.children) require_complete(child);
}

}  // namespace redgrid::detail
