#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <numeric>

namespace redgrid {

/// How many of some durations fell between each two bounds.
struct Histogram {
  using Bound = std::chrono::microseconds;
  /// From 25 µs to five minutes. A bound belongs to the bucket that it ends.
  static constexpr std::array bounds{
      Bound(25),         Bound(50),        Bound(100),        Bound(250),        Bound(500),
      Bound(1'000),      Bound(2'500),     Bound(5'000),      Bound(10'000),     Bound(25'000),
      Bound(50'000),     Bound(100'000),   Bound(250'000),    Bound(500'000),    Bound(1'000'000),
      Bound(2'500'000),  Bound(5'000'000), Bound(10'000'000), Bound(30'000'000), Bound(60'000'000),
      Bound(300'000'000)};

  /// Not cumulative. The last has all that is past the last bound.
  std::array<std::uint64_t, bounds.size() + 1> buckets{};
  std::chrono::duration<double> sum{};

  /// How many durations there have been.
  [[nodiscard]] std::uint64_t count() const noexcept {
    return std::accumulate(buckets.begin(), buckets.end(), std::uint64_t{0});
  }
};

}  // namespace redgrid
