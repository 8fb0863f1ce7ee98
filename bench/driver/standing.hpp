#pragma once

#include <optional>
#include <string>
#include <vector>

#include "results.hpp"
#include "rows.hpp"

namespace bench {

/// Operations a second, such as "48.9k".
std::string speed(double ops_per_s);

/// How one row stands against its target.
class Standing {
 public:
  Standing(const Row& row, const Results& results) : row_(row), results_(results) {}

  [[nodiscard]] const Result* of(const std::string& contender) const;
  /// redgrid's speed over that of the first peer.
  [[nodiscard]] std::optional<double> ratio() const;
  /// All that keeps the row from meeting its target.
  [[nodiscard]] std::vector<std::string> faults() const;

 private:
  const Row& row_;
  const Results& results_;
};

}  // namespace bench
