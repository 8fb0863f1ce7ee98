#pragma once

#include <string_view>
#include <vector>

#include "connection/resp.hpp"
#include "executor/call.hpp"

namespace redgrid::detail {

using Words = std::vector<std::string_view>;

/// The words that were added to one part of a call.
inline Words words_of(const Call& call, Call::Part part) {
  auto [rest, count] = call.words(part);
  Words words;
  words.reserve(count);
  while (!rest.empty()) words.push_back(resp::take_bulk(rest));
  return words;
}

}  // namespace redgrid::detail
