#pragma once

#include <functional>
#include <set>
#include <string>
#include <string_view>

#include "config/setting.hpp"

namespace redgrid::detail {

/// A text with `${NAME}` and `${NAME:-default}` replaced, before it is parsed, as Redisson does.
class Substituted {
 public:
  Substituted(std::string_view raw, const Origin& origin);

  [[nodiscard]] const std::string& text() const { return text_; }

  /// Throws if a setting holds a variable that had no value. One in a comment does no harm.
  void require_complete(const Setting& setting) const;

 private:
  std::string text_;
  std::set<std::string, std::less<>> unset_;
};

}  // namespace redgrid::detail
