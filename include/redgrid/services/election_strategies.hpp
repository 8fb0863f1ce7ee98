#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace redgrid {

/// A node that stands in a strategic election. The times are the server's.
struct Candidate {
  using Time = std::chrono::system_clock::time_point;
  using Metadata = std::map<std::string, std::string>;

  std::string node_id{};
  /// Since when it has stood without a break.
  Time registered_at{};
  std::optional<Time> last_started_at{};
  std::optional<Time> last_completed_at{};
  std::int64_t successes = 0;
  /// Runs that threw or lost their lease.
  std::int64_t failures = 0;
  Metadata metadata{};
};

/// What a round is decided on.
struct Ballot {
  /// The live candidates, at least one, by registration time and then by id.
  std::vector<Candidate> candidates{};
  /// The server's time.
  Candidate::Time now{};
};

/// Gives the id of the candidate that wins a round.
using ElectionStrategy = std::function<std::string(const Ballot&)>;
/// Rates one of a ballot's candidates. Higher is better.
using CandidateScorer = std::function<double(const Candidate&, const Ballot&)>;

namespace strategy {

/// The earliest to register wins.
ElectionStrategy fifo();
/// Each candidate has the same chance. With a seed, equal ballots have equal winners.
ElectionStrategy random(std::optional<std::uint64_t> seed = std::nullopt);
/// The highest score wins, and of equals the earliest to register. NaN is the lowest.
ElectionStrategy scored(CandidateScorer scorer);

}  // namespace strategy

namespace scorer {

/// 0 to 100: the time since its last completion, or else its registration, against the longest.
CandidateScorer idle_time();
/// 0 to 100: the share of its runs that succeeded; 0 without any.
CandidateScorer success_rate();
/// 0 to 100: its last completion, from the oldest to the newest among those that ever succeeded.
/// 0 if it never has, or if its last run did not complete.
CandidateScorer recent_success();
/// The sum of the scores times their weights, which must be positive.
CandidateScorer weighted(std::vector<std::pair<CandidateScorer, double>> parts);

}  // namespace scorer
}  // namespace redgrid
