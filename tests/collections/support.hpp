#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <random>
#include <vector>

#include "support/failures.hpp"
#include "support/object_test.hpp"

namespace redgrid::test {

using Ints = std::vector<int>;

/// More than a page, and more than a script can unpack at once.
inline constexpr int many = 9000;
/// How many random operations a model test runs.
inline constexpr int steps = 1200;

/// 0, 1, and so on.
inline Ints first_ints(int count) {
  Ints numbers(static_cast<std::size_t>(count));
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

/// What a range holds, in its order.
template <class T = int>
std::vector<T> listed(const auto& range) {
  std::vector<T> items;
  for (const auto& item : range) items.emplace_back(item);
  return items;
}

/// The same, sorted.
template <class T = int>
std::vector<T> sorted(const auto& range) {
  std::vector<T> items = listed<T>(range);
  std::sort(items.begin(), items.end());
  return items;
}

/// Seeded choices, from so few values that they often meet.
class Dice {
 public:
  int below(int limit) { return static_cast<int>(random_() % static_cast<unsigned>(limit)); }
  int value() { return below(12); }
  Ints values(int most = 4) {
    Ints drawn(static_cast<std::size_t>(below(most + 1)));
    for (int& each : drawn) each = value();
    return drawn;
  }

 private:
  std::mt19937 random_{20'240'607};
};

}  // namespace redgrid::test
