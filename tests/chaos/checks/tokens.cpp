#include <algorithm>
#include <set>

#include "chaos/checks/checks.hpp"

namespace redgrid::chaos {

Verdict check_tokens(const History& history) {
  Verdict verdict;
  for (const auto& [object, tokens] : history.by_object(Kind::token)) {
    History::Events by_end = tokens;
    std::ranges::sort(by_end, {}, &Event::end);
    auto earlier = by_end.begin();
    std::int64_t largest = 0;
    std::set<std::int64_t> given;
    for (const Event& token : tokens) {
      for (; earlier != by_end.end() && earlier->end < token.begin; ++earlier) {
        largest = std::max(largest, earlier->value);
      }
      ++verdict.cases;
      if (!given.insert(token.value).second) {
        verdict.breach("given twice", token);
      } else if (token.value <= largest) {
        verdict.breach("given after token " + std::to_string(largest), token);
      }
    }
  }
  return verdict;
}

}  // namespace redgrid::chaos
