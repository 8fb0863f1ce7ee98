#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <span>

#include <sys/types.h>

#include "sweep/subject.hpp"

namespace bench::sweep {

/// Microseconds for one operation: by the clock, and of each side's processor.
struct Cost {
  double us = 0;
  double client_us = 0;
  double server_us = 0;
};

/// Does an operation for each item.
using Round = std::function<void(std::span<Item>)>;

struct Load {
  Shape shape;
  Pick pick;
  std::size_t in_flight;
  /// Called once for each caller.
  std::function<Round()> begin;
  /// How many fresh or rising items the object has had.
  std::size_t& risen;
};

/// Runs rounds on every caller, and returns the cost in the quickest of a few windows.
Cost time(const Load& load, pid_t server, std::chrono::microseconds window);

/// Runs rounds that cover the first `elements` of each of the first `objects`, in order.
void cover(const Shape& shape, std::size_t objects, std::size_t elements, const Round& round);

}  // namespace bench::sweep
