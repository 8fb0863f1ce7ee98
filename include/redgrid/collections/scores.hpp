#pragma once

#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

namespace redgrid {

/// A member of an `RScoredSortedSet` with its score.
template <class T>
struct ScoredEntry {
  T value;
  double score;

  friend bool operator==(const ScoredEntry&, const ScoredEntry&) = default;
};

/// One end of a `ScoreRange`. A bare score is included.
struct ScoreBound {
  constexpr ScoreBound(double at) noexcept : score(at) {}

  double score;
  bool included = true;
};

/// An end that leaves out `score` itself.
constexpr ScoreBound excluding(double score) noexcept {
  ScoreBound bound(score);
  bound.included = false;
  return bound;
}

/// The scores from `low` to `high`, such as `{10, excluding(20)}`.
struct ScoreRange {
  constexpr ScoreRange(ScoreBound from, ScoreBound to) noexcept : low(from), high(to) {}

  /// Every score from `low` up.
  static constexpr ScoreRange from(ScoreBound low) noexcept { return {low, infinity}; }
  /// Every score up to `high`.
  static constexpr ScoreRange up_to(ScoreBound high) noexcept { return {-infinity, high}; }

  ScoreBound low;
  ScoreBound high;

 private:
  static constexpr double infinity = std::numeric_limits<double>::infinity();
};

/// How a member's scores in several sets become one.
enum class Aggregate : std::uint8_t { sum, min, max };

/// How a union or an intersection is scored, such as `{Aggregate::max}` or
/// `{Aggregate::sum, {1, 0.5}}`.
struct Scoring {
  Scoring(Aggregate how = Aggregate::sum, std::vector<double> factors = {})
      : aggregate(how), weights(std::move(factors)) {}

  Aggregate aggregate;
  /// What each set's scores are first multiplied by: none, or one for each set.
  std::vector<double> weights;
};

}  // namespace redgrid
