#pragma once

/// \file
/// Adding to a queue that a comparator orders. The client looks for the element's place, and a
/// script inserts it there if its neighbours are still the same.

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>

#include "queues/priority/java_lock.hpp"

namespace redgrid::detail::priority {

/// A place between two neighbours, as it was seen.
struct Gap {
  std::int64_t position = 0;
  /// Meaningless at the head.
  std::string predecessor;
  /// Empty at the tail.
  std::optional<std::string> successor;

  /// Adds the four words that `insert_between` reads.
  void describe(CallBuilder& call) const;
};

/// Finds the place behind all elements of `queue` that are not greater than `element`.
Task<Gap> find_gap(Flow& flow, const Scope& queue, std::string_view element);

/// Inserts elements into the flow's queue, the least first. Those that an error leaves in
/// `elements` have not been inserted.
Task<> insert_by_comparator(Flow& flow, std::deque<std::string>& elements, Patience patience);

}  // namespace redgrid::detail::priority
