#include "proxy/faults.hpp"

#include <algorithm>

namespace redgrid::testing::detail {
namespace {

bool matches(const Rule& rule, std::string_view request) { return request.contains(rule.bytes); }

}  // namespace

std::shared_ptr<Rule> Faults::claim(std::string_view request, bool complete) {
  const auto found = std::find_if(rules.begin(), rules.end(), [&](const auto& rule) {
    if (rule->action == Rule::Action::count) return false;
    return (complete || rule->action == Rule::Action::close_mid_request) && matches(*rule, request);
  });
  if (found == rules.end()) return nullptr;
  std::shared_ptr<Rule> rule = std::move(*found);
  rules.erase(found);
  return rule;
}

void Faults::count(std::string_view request) const {
  for (const auto& rule : rules) {
    if (rule->action == Rule::Action::count && matches(*rule, request)) ++rule->hits;
  }
}

}  // namespace redgrid::testing::detail
