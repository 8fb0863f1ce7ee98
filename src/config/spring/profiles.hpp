#pragma once

#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "config/setting.hpp"
#include "config/spring/properties.hpp"

namespace redgrid::detail {

/// A Spring application's active profiles.
class Profiles {
 public:
  /// Takes `chosen`, or else those that the properties name, with their groups.
  Profiles(const Properties& properties, std::vector<std::string> chosen);

  /// The weakest first.
  [[nodiscard]] const std::vector<std::string>& active() const { return active_; }

  /// Whether any of a list of expressions, such as `prod & !(eu | test)`, holds.
  bool accept(const Setting& expressions);

  /// Notes that there are settings for a profile.
  void mention(std::string_view profile) { mentioned_.emplace(profile); }
  /// Throws for a chosen profile that nothing has mentioned, as it is likely to be misspelt.
  void require_chosen_mentioned(const Origin& origin) const;

 private:
  class Expression;

  void activate(const Setting& profile, const Properties& properties);

  std::vector<std::string> chosen_;
  std::vector<std::string> active_;
  std::set<std::string, std::less<>> mentioned_{"default"};
};

}  // namespace redgrid::detail
