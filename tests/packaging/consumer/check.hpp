#pragma once

#include <stdexcept>
#include <string>

/// Throws unless `claim` holds.
inline void check(bool holds, const std::string& claim) {
  if (!holds) throw std::runtime_error("this does not hold: " + claim);
}
