#include "config/spring/profiles.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "config/syntax/words.hpp"
#include "core/text.hpp"

namespace redgrid::detail {
namespace {

constexpr std::size_t max_profiles = 100;
constexpr std::size_t max_expression_size = 1000;

}  // namespace

/// Evaluates one expression. As in Spring, `&` and `|` mix only through parentheses.
class Profiles::Expression {
 public:
  Expression(const Setting& setting, Profiles& profiles)
      : setting_(setting), profiles_(profiles), rest_(setting.text()) {}

  bool holds() && {
    if (rest_.size() > max_expression_size) setting_.fail("passes the limit of 1000 characters");
    const bool result = series();
    if (!trimmed(rest_).empty()) fail();
    return result;
  }

 private:
  bool series() {
    bool result = term();
    if (trimmed(rest_).starts_with('&')) {
      while (take('&')) result = term() && result;
    } else {
      while (take('|')) result = term() || result;
    }
    return result;
  }

  bool term() {
    if (take('!')) return !term();
    if (take('(')) {
      const bool result = series();
      if (!take(')')) fail();
      return result;
    }
    const std::string_view name = rest_.substr(0, rest_.find_first_of("!&|() \t"));
    if (name.empty()) fail();
    rest_.remove_prefix(name.size());
    profiles_.mention(name);
    return std::ranges::contains(profiles_.active_, name);
  }

  bool take(char symbol) {
    rest_ = trimmed(rest_);
    if (!rest_.starts_with(symbol)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  [[noreturn]] void fail() const {
    setting_.fail("must be a profile, or an expression such as: prod & !(eu | test)");
  }

  const Setting& setting_;
  Profiles& profiles_;
  std::string_view rest_;
};

Profiles::Profiles(const Properties& properties, std::vector<std::string> chosen)
    : chosen_(std::move(chosen)) {
  const auto activate_all = [&](std::string_view key) {
    const auto listed = properties.find(key);
    if (!listed) return;
    for (const Setting& profile : listed->items()) activate(profile, properties);
  };
  const auto caller = std::make_shared<const Origin>(Origin{"Config::from_file"});
  const auto activate_named = [&](const std::string& name) {
    activate({caller, 0, "profiles", {}, Setting::Shape::scalar, name}, properties);
  };

  activate_all("spring.profiles.include");
  for (const std::string& name : chosen_) activate_named(name);
  if (chosen_.empty()) activate_all("spring.profiles.active");
  if (active_.empty()) activate_all("spring.profiles.default");
  if (active_.empty()) activate_named("default");
}

void Profiles::activate(const Setting& profile, const Properties& properties) {
  const std::string& name = profile.text();
  // It becomes part of a file's name. This also catches a build's unfilled @token@.
  if (name.empty() || leading_key(name) != name) {
    profile.fail("a profile's name may hold only letters, digits, dots, - and _");
  }
  if (std::ranges::contains(active_, name)) return;
  if (active_.size() == max_profiles) profile.fail("passes the limit of 100 active profiles");
  active_.push_back(name);
  if (const auto group = properties.find("spring.profiles.group." + name)) {
    mention(name);
    for (const Setting& member : group->items()) activate(member, properties);
  }
}

bool Profiles::accept(const Setting& expressions) {
  bool accepted = false;
  for (const Setting& item : expressions.items()) {
    accepted = Expression(item, *this).holds() || accepted;
  }
  return accepted;
}

void Profiles::require_chosen_mentioned(const Origin& origin) const {
  for (const std::string& name : chosen_) {
    if (mentioned_.contains(name)) continue;
    const auto meant = likely_meant(name, std::vector(std::from_range, mentioned_));
    origin.fail(
        0, fmt::format("neither it nor a file beside it has the profile {}; {}", in_quotes(name),
                       meant ? "did you mean " + in_quotes(*meant) + '?' : "leave it out"));
  }
}

}  // namespace redgrid::detail
