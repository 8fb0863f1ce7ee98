#pragma once

#include <chrono>
#include <cstdint>
#include <iterator>
#include <random>
#include <string_view>
#include <vector>

namespace redgrid::chaos {

/// Seeded choices. Each `stream` of a seed has its own, so threads do not disturb each other.
class Dice {
 public:
  Dice(std::uint32_t seed, std::string_view stream) {
    std::vector<std::uint32_t> words(stream.begin(), stream.end());
    words.push_back(seed);
    std::seed_seq sequence(words.begin(), words.end());
    engine_.seed(sequence);
  }

  int between(int low, int high) { return std::uniform_int_distribution(low, high)(engine_); }
  std::chrono::milliseconds millis(int low, int high) {
    return std::chrono::milliseconds(between(low, high));
  }
  bool one_in(int cases) { return between(1, cases) == 1; }
  auto& pick(auto& range) {
    return *std::next(std::begin(range), between(1, static_cast<int>(std::size(range))) - 1);
  }

 private:
  std::mt19937 engine_;
};

}  // namespace redgrid::chaos
